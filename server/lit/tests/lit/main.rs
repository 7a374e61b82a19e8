mod filecheck;
mod formatting;
mod script;
mod sed;
