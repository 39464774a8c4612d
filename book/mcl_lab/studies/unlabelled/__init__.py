"""What features and unlabelled images add when naming pollen."""
