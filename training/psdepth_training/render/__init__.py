"""One ray tracer for both cameras, with exact depth, normals and planes.

Each folder imports only those above it in this list:

- `assets` holds the models and the textures. A new kind of model is a pattern in `assets/catalogue.py`.
- `scenes` builds triangles and lights from them, `indoors`, `outdoors` and in `halls`. Its `styles.py` chooses which.
- `tracing` casts rays into a scene, lights it and photographs it.
- `sampling` chooses a scene, poses each sensor's cameras in it, and labels the pictures.

`folder.py` writes a data set, and `demo_bag.py` the demo's bag.

Recipes name their data by style and seed, so a seed must keep giving the same samples. Adding, dropping or reordering
a random draw changes all that follows it, which is why some values are drawn and then not used. New content belongs
to a new style, and must draw nothing in the others.
"""
