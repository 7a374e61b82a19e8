mod code_actions;
mod formatting;
mod graph;
mod life_cycle;
mod navigation;
mod settings;
mod sync;
mod writing;
