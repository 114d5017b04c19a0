"""WEKA set-ups, shipped as `bridge.weka_configs`."""
