"""Messages and stubs, which the build generates from proto/."""
