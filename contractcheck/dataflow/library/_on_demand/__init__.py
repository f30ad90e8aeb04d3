"""Models that few programs need. `dispatch` imports a module here when one of its functions is first called."""
