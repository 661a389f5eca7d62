"""Kinds of model, as regular expressions that are searched for in a model's lower-case "category/name"."""

ANYTHING = r"."
FULL_OF_GAPS = r"plant|chair|stool|bicycle|railing|ladder"

# Indoors
SOFA = r"living room/.*(sofa|couch)"
CHAIR = r"(living room|kitchen|office)/.*(chair|stool|puff|seat$)"
TABLE = r"(living room|office)/.*(table|desk)"
STORAGE = r"bookcase|shelves|wardrobe|cupboard|dresser|chest|television cabinet|tv stand|filing|dressing table|locker"
PLANT = r"living room/.*(plant|ficus|yucca|bamboo|spathi|cactus)"
BED = r"bedroom/(.* )?(bed|futon)$"
BEDSIDE_TABLE = r"bedside"
LIVING_ROOM_FIXTURE = r"fireplace|piano|radiator"
KITCHEN_UNIT = r"fridge|refrigerator|stove|washing|kitchen/.*cabinet"
KITCHEN_ISLAND = r"kitchen/island$"
BATHROOM_FIXTURE = r"bathroom/.*(bath$|bathtub|vanity|toilets|stall|washbasin)"
CEILING_LAMP = r"pendant|chandelier|ceiling (lamp|fan)|hanging light|fluorescent|track lights"
SMALL_THING = (
    r"lamp$|vase|plant|flowers|laptop|imac|/tv|book$|bottle"
    r"|bowl|coffee m|microwave|phone|teddy|box|clock|teapot|printer"
)
PERSON_OR_CLUTTER = (
    r"characters/(fe)?male|miscellaneous/.*(box|ladder|suitcase|crate|barrel|bin|speaker|bike|pallet|table$)|dustbin"
)

# Outdoors
CAR = r"vehicles/.*(sedan|beetle|ford|seat|peugeot|renault|suv|chevrolet|van|smart|truck|bus)"
TREE = r"exterior/.*(acacia|ficus|pine$|beech|cypress|maple|poplar|palm|blossom|bush|hedge)"
PERSON_OR_STREET_FURNITURE = (
    r"characters/(fe)?male|bench|trashcan|hydrant|mailbox|lamppost|street l|park light"
    r"|railing|bicycle|scooter|cone|rock|fence|exterior/.*(chair|table)"
)
VEHICLE = r"vehicles/.*(sedan|beetle|seat|peugeot|renault|suv|chevrolet|van|smart)"
LARGE_VEHICLE = r"vehicles/.*(truck|bus|van)"
CARRYING_VEHICLE = r"vehicles/.*(seat|renault|suv|van)"
STREET_FURNITURE = (
    r"exterior/.*(bench|trashcan|hydrant|railing|cafe|umbrella|rock|barnum|fountain)"
    r"|vehicles/(bicycle|scooter|yamaha|stroller)|/cone|/barrel"
)

# Anywhere
PERSON = r"characters/((holding )?(fe)?male|boy|girl)$"
GOODS = r"miscellaneous/(pallet|box|barrel|crate|cone|.*cardboard box|.*step ladder|workbench|suitcase)$|fork lift"
SEATING = r"exterior/.*(bench|cafe|wood bank|trashcan)|characters/sitting|/suitcase|stroller|/cone"
