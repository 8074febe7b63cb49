from math import ceil


def tiles_needed(wall_m2, tile_m2):
    return ceil(wall_m2 / tile_m2)
