"""Tables as users save them and open them: CSV and JSON Lines."""
