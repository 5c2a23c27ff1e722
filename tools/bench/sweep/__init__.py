"""The operator sweep: small models of one operator, timed beside their format's own runtime."""
