//! What is stored for the proxy.
