"""Code that calls llama.cpp. It runs only in the child process."""
