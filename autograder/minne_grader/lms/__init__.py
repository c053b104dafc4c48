"""What learning management systems export and import."""
