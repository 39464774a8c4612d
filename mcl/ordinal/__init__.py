"""What paper A's methods and our models of parts share: grades that have an order.

- `classifier` reads the grades, in the order that the user stated.
- `order` refuses numbers that fit far better in another order. It finds that out by
  fitting an ordinal regression.
- `objective`, `chunk` and `numerics` compute the likelihood of that regression, and
  `newton` maximises it.
- `part_list` lists the views of some samples, or the parts of some cases.

You can read paper A's methods without any of this.
"""
