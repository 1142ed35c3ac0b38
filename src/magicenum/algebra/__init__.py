"""What every engine shares: the solved equations, the reasons for there being no square, and the symmetries."""
