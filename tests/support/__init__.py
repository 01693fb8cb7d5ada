"""What the tests share: real servers on loopback, and builders of test data."""
