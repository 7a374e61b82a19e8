//! How the linker merges two module flags of one name: the first operand of a flag.

pub const ERROR: u128 = 1;
pub const WARNING: u128 = 2;
pub const REQUIRE: u128 = 3;
pub const OVERRIDE: u128 = 4;
pub const APPEND: u128 = 5;
pub const APPEND_UNIQUE: u128 = 6;
pub const MAXIMUM: u128 = 7;
pub const MINIMUM: u128 = 8;
