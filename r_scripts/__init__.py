"""Plain R files, one per package, shipped as `bridge.r_scripts`."""
