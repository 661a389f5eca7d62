"""Self-contained HTML pages."""

import base64

import numpy as np
from jinja2 import Environment, PackageLoader

from depth_core.pictures.files import encoded

KMH_PER_METRE_A_SECOND = 3.6  # Pages give speeds as a driver reads them.


def data_url(picture: np.ndarray | bytes) -> str:
    """From RGB, or from a PNG's bytes."""
    kind, data = ("png", picture) if isinstance(picture, bytes) else ("jpeg", encoded(picture, ".jpg"))
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def rendered_page(template: str, **content: object) -> str:
    environment = Environment(
        loader=PackageLoader("depth_tools.reports"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["data_url"] = data_url
    return environment.get_template(template).render(content)
