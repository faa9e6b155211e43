"""The tools that find an ear's side, mask or box."""
