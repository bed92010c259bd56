"""A lecturer's own hand calculation: its given values, its steps and its conditions. Nothing typed is run."""
