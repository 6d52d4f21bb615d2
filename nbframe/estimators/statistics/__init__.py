"""What cells remember: sums that can be added to, merged and scaled. No densities are here."""
