"""What cuBLAS's and cuRAND's calls share: they run natively in the judge, on memory that an engine holds."""
