"""The conformance suite for tfcompat's backends. `tfcompat conformance` runs it."""
