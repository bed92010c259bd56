"""What follows from the equations of a network: its count, trace, gradients and mistakes."""
