"""What every package needs: errors, limits, declared settings, threads and safe writes."""
