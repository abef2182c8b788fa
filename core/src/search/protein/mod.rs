mod kernel;
mod matrices;
mod scoring;
