"""A domain to exact points, and a scalar claim at one of them."""
