"""The page that `magicenum serve` shows. It reaches the product only through the public names."""
