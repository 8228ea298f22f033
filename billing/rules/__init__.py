"""What should happen, worked out from facts: no I/O, no ORM and no clock. Start reading at `decide`."""
