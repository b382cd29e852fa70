"""Results as Matplotlib figures. Pyplot never hears of them, and no setting stays changed."""
