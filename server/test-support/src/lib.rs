//! Properties that must hold for any text. Each one panics if it is violated.

mod checking;
mod edit_generator;
mod editing;
mod fixing;
pub mod formats;
mod samples;
mod stress_inputs;
mod test_cases;

pub use checking::check_and_format;
pub use edit_generator::EditGenerator;
pub use editing::Session;
pub use fixing::apply_fixes;
pub use samples::{PADDING, Sample, samples};
pub use stress_inputs::StressInput;
pub use test_cases::run_test_cases;
