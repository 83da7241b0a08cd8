"""Settings as data: the named recipes, the other models' published ones, and users' graphs'."""

from ngat_np.recipes.named import RECIPES, get_recipe
from ngat_np.recipes.own_data import recipe_for

__all__ = ["RECIPES", "get_recipe", "recipe_for"]
