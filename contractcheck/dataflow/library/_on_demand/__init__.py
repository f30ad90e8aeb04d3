"""Models that few programs need. `providers` imports a module here when one of its names is first used."""
