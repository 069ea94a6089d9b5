"""What a text has said up to some point: its equations, conditions and declarations."""
