//! Prints the results as a Markdown table, a row as soon as it is measured.

use itertools::Itertools;

pub fn percentile(samples: impl IntoIterator<Item = f64>, percent: usize) -> f64 {
    let sorted = samples.into_iter().sorted_by(f64::total_cmp).collect_vec();
    sorted[(sorted.len() * percent).div_ceil(100).max(1) - 1]
}

pub fn milliseconds(seconds: f64) -> String {
    format!("{:.2} ms", seconds * 1e3)
}

pub fn megabytes(bytes: f64) -> String {
    format!("{:.1} MB", bytes / 1e6)
}

pub fn header() {
    println!(
        "| Input | Measure | llvet | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|---|"
    );
}

/// The rows of one input.
pub struct Rows<'a>(pub &'a str);

impl Rows<'_> {
    /// Ours should be at least `target` times as fast.
    pub fn speed(&self, measure: &str, ours: f64, reference: f64, target: Option<f64>) {
        let ratio = reference / ours;
        let target = target.map(|target| (format!("≥ {target}x"), ratio >= target));
        self.print(measure, [ours, reference].map(milliseconds), ratio, target);
    }

    /// Ours should be at most `limit` times the reference.
    pub fn bounded(&self, measure: &str, values: [f64; 2], unit: fn(f64) -> String, limit: f64) {
        let ratio = values[0] / values[1];
        self.print(
            measure,
            values.map(unit),
            ratio,
            Some((format!("≤ {limit:.1}x"), ratio <= limit)),
        );
    }

    fn print(
        &self,
        measure: &str,
        [ours, reference]: [String; 2],
        ratio: f64,
        target: Option<(String, bool)>,
    ) {
        let (target, met) = target
            .map_or_else(Default::default, |(text, met)| (text, if met { "yes" } else { "NO" }));
        println!(
            "| {} | {measure} | {ours} | {reference} | {ratio:.2}x | {target} | {met} |",
            self.0
        );
    }
}

#[test]
fn percentiles_are_by_nearest_rank() {
    let samples = || (1..=20).rev().map(f64::from);
    assert_eq!([50, 95, 100].map(|percent| percentile(samples(), percent)), [10.0, 19.0, 20.0]);
    assert_eq!(percentile([7.0], 50), 7.0);
}
