//! Learns which features a case needs, assuming that adding a feature never breaks it.
//!
//! The result is a conjunction of clauses. A clause is kept only if the case fails with every
//! feature that does not imply one of its members, so a warning never rests on a guess.

use anyhow::Result;
use itertools::{Itertools, iproduct};
use llvet_target::{FeatureSet, FeatureTable};

use super::case::Case;
use super::client::Machine;
use super::prober::Prober;

/// The number of earlier results to try before learning from scratch.
const MAX_HYPOTHESES: usize = 8;
/// The number of ways to satisfy a conjunction that are confirmed.
const MAX_TERMS: usize = 24;

/// The indices of features of which one is required.
pub type Clause = Vec<usize>;

/// Clauses, with the sets of features that confirm them.
#[derive(Clone)]
pub struct Conjunction {
    pub clauses: Vec<Clause>,
    variant: usize,
    /// The minimal sets that satisfy all clauses.
    pub sufficient_sets: Vec<FeatureSet>,
    /// For each clause, the maximal set that violates it.
    insufficient_sets: Vec<FeatureSet>,
}

/// Sorts `clauses`, and removes those that another one implies.
fn simplify_clauses(table: &FeatureTable, clauses: &[Clause]) -> Vec<Clause> {
    let implies = |left: &Clause, right: &Clause| {
        let mut sets = left.iter().map(|&index| table.make_set([index]));
        sets.all(|set| right.iter().any(|&index| set.contains(index)))
    };
    let is_implied =
        |clause: &Clause| clauses.iter().any(|other| other != clause && implies(other, clause));
    clauses.iter().filter(|clause| !is_implied(clause)).cloned().sorted().dedup().collect()
}

/// The clauses that hold if all of `left` or all of `right` do.
fn disjoin_clauses(table: &FeatureTable, left: &[Clause], right: &[Clause]) -> Vec<Clause> {
    let unions = iproduct!(left, right).map(|(left, right)| {
        let members = left.iter().chain(right).copied().sorted().dedup().collect_vec();
        let implies_another = |&index: &usize| {
            members.iter().any(|&other| other != index && table.make_set([index]).contains(other))
        };
        members.iter().copied().filter(|index| !implies_another(index)).collect()
    });
    simplify_clauses(table, &unions.collect_vec())
}

/// All features of `variant` but those that satisfy `clause`.
fn violate_clause(prober: &Prober, variant: usize, clause: &Clause) -> FeatureSet {
    let mut set = prober.variants[variant].full_set.clone();
    clause.iter().for_each(|&index| prober.table.disable(&mut set, index));
    set
}

impl Conjunction {
    fn new(prober: &Prober, variant: usize, clauses: Vec<Clause>) -> Self {
        let table = prober.table;
        let clauses = simplify_clauses(table, &clauses);
        let terms = clauses.iter().map(|it| it.iter().copied()).multi_cartesian_product();
        let terms = terms.map(|term| (table.make_set(term.iter().copied()), term));
        let terms = terms.unique_by(|term| term.0.clone()).collect_vec();
        let is_minimal = |set: &&FeatureSet| {
            let mut others = terms.iter().filter(|other| other.0 != **set);
            !others.any(|(_, term)| term.iter().all(|&index| set.contains(index)))
        };
        let sets = terms.iter().map(|term| &term.0).filter(is_minimal);
        let sufficient_sets = sets.take(MAX_TERMS).cloned().collect();
        let insufficient_sets =
            clauses.iter().map(|it| violate_clause(prober, variant, it)).collect();
        Self { clauses, variant, sufficient_sets, insufficient_sets }
    }
}

#[derive(Default)]
pub struct Learner {
    /// Earlier results, most recent first. Intrinsics with adjacent names mostly share one.
    hypotheses: Vec<Conjunction>,
}

impl Learner {
    /// `case` must compile for `cpu` with all features of its variant.
    pub fn learn(&mut self, prober: &mut Prober, case: &Case, cpu: &str) -> Result<Conjunction> {
        let mut query = Query { prober, case, cpu };
        let mut confirmed_index = None;
        for (index, hypothesis) in self.hypotheses.iter().enumerate() {
            if hypothesis.variant == case.variant && query.confirms(hypothesis)? {
                confirmed_index = Some(index);
                break;
            }
        }
        let mut conjunction = match confirmed_index {
            Some(index) => self.hypotheses.remove(index),
            None => query.learn_conjunction()?,
        };
        self.hypotheses.insert(0, conjunction.clone());
        self.hypotheses.truncate(MAX_HYPOTHESES);
        for (clause, set) in conjunction.clauses.iter_mut().zip(&conjunction.insufficient_sets) {
            if clause.len() > 1
                && let Some(index) = query.find_common_cause(clause, set)?
            {
                *clause = vec![index];
            }
        }
        Ok(conjunction)
    }

    /// Weakens `clauses`, which `case` requires on its variant, so that they also hold wherever
    /// another variant compiles it.
    pub fn merge_variants(
        &mut self,
        prober: &mut Prober,
        case: &Case,
        mut clauses: Vec<Clause>,
    ) -> Result<Vec<Clause>> {
        for variant in (0..prober.variants.len()).filter(|&variant| variant != case.variant) {
            let (mut case, cpu) = (case.clone(), &prober.profile.variants[variant].cpu);
            case.variant = variant;
            let sets = clauses.iter().map(|it| violate_clause(prober, variant, it)).collect_vec();
            if prober.compile_with_all_features(&case)?.is_ok()
                && (Query { prober, case: &case, cpu }).find_set(&sets, true)?.is_some()
            {
                let alternative = self.learn(prober, &case, cpu)?.clauses;
                clauses = disjoin_clauses(prober.table, &clauses, &alternative);
            }
        }
        Ok(clauses)
    }
}

struct Query<'a, 'b> {
    prober: &'a mut Prober<'b>,
    case: &'a Case,
    cpu: &'a str,
}

impl Query<'_, '_> {
    /// The first of `sets` for which the case's success is `expected`.
    fn find_set(&mut self, sets: &[FeatureSet], expected: bool) -> Result<Option<FeatureSet>> {
        for set in sets {
            if self.prober.is_sufficient(self.case, self.cpu, set)? == expected {
                return Ok(Some(set.clone()));
            }
        }
        Ok(None)
    }

    fn confirms(&mut self, hypothesis: &Conjunction) -> Result<bool> {
        Ok(self.find_set(&hypothesis.insufficient_sets, true)?.is_none()
            && self.find_set(&hypothesis.sufficient_sets, false)?.is_none())
    }

    /// A feature outside the universe that all members of `clause` imply, and that suffices in their
    /// place, such as a minimum vector length. `insufficient_set` violates only `clause`.
    fn find_common_cause(
        &mut self,
        clause: &Clause,
        insufficient_set: &FeatureSet,
    ) -> Result<Option<usize>> {
        let (table, variant) = (self.prober.table, &mut self.prober.variants[self.case.variant]);
        let machine = variant.get_machine(self.cpu, insufficient_set);
        let closures = clause.iter().map(|&index| table.make_set([index])).collect_vec();
        let enabled = table
            .make_set(variant.universe.iter().copied().filter(|&it| insufficient_set.contains(it)));
        let candidates = (0..table.names().len()).filter(|&index| {
            closures.iter().all(|set| set.contains(index)) && !enabled.contains(index)
        });
        for index in candidates {
            let features = format!("{},+{}", machine.features, table.names()[index]);
            if self.prober.compile(self.case, &Machine { features, ..machine.clone() })?.is_ok() {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn learn_conjunction(&mut self) -> Result<Conjunction> {
        let mut conjunction = Conjunction::new(self.prober, self.case.variant, Vec::new());
        while let Some(mut set) = self.find_set(&conjunction.sufficient_sets, false)? {
            let universe = self.prober.variants[self.case.variant].universe.clone();
            let mut clause = Vec::new();
            self.grow_insufficient_set(&mut set, &universe, &mut clause)?;
            clause.sort_unstable();
            // This happens only if adding some feature does break the case.
            if clause.is_empty() || conjunction.clauses.contains(&clause) {
                break;
            }
            let clauses = conjunction.clauses.iter().cloned().chain([clause]).collect_vec();
            let extended = Conjunction::new(self.prober, self.case.variant, clauses);
            if extended.clauses == conjunction.clauses {
                break;
            }
            conjunction = extended;
        }
        Ok(conjunction)
    }

    /// Adds to `set` those `candidates` with which the case still fails, by bisection. The others
    /// go to `clause`, unless they imply one that is already there.
    fn grow_insufficient_set(
        &mut self,
        set: &mut FeatureSet,
        candidates: &[usize],
        clause: &mut Clause,
    ) -> Result<()> {
        let table = self.prober.table;
        let mut grown = set.clone();
        candidates.iter().for_each(|&index| table.enable(&mut grown, index));
        clause.iter().for_each(|&index| table.disable(&mut grown, index));
        if grown == *set || !self.prober.is_sufficient(self.case, self.cpu, &grown)? {
            *set = grown;
        } else if let &[index] = candidates {
            clause.push(index);
        } else {
            let (first, second) = candidates.split_at(candidates.len() / 2);
            self.grow_insufficient_set(set, first, clause)?;
            self.grow_insufficient_set(set, second, clause)?;
        }
        Ok(())
    }
}
