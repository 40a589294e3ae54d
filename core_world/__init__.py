"""The world: terrain, weather, things and bodies, and the server that runs them."""
