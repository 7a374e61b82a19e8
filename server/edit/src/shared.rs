//! State that the editors of one request share, so that no fix rescans the whole module.

use std::cell::{OnceCell, RefCell};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use llvet_ir::{ItemId, Name, Span, Type};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Editor;
use crate::attribute_groups::GroupIndex;
use crate::globals::References;
use crate::local_uses::LocalUses;

/// Lazily computed indexes of the unedited module.
#[derive(Default)]
pub struct Indexes {
    /// For each function, where its blocks are named outside its instructions' own operands.
    pub(crate) block_references: OnceCell<FxHashMap<Name, Vec<Span>>>,
    /// For each global, the entities that may reference it.
    pub(crate) users: OnceCell<FxHashMap<Name, Vec<Span>>>,
    pub(crate) references: Cache<Span, References>,
    pub(crate) call_types: Cache<Name, FxHashSet<Type>>,
    pub(crate) local_uses: Cache<Span, LocalUses>,
    /// By the span of the function's first local.
    pub(crate) local_names: Cache<Option<Span>, FxHashSet<Name>>,
    pub(crate) groups: OnceCell<GroupIndex>,
    pub(crate) line_starts: Cache<ItemId, Vec<u32>>,
}

pub(crate) struct Cache<K, T>(RefCell<FxHashMap<K, Rc<T>>>);

impl<K, T> Default for Cache<K, T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash, T> Cache<K, T> {
    pub fn get(&self, key: K, make: impl FnOnce() -> T) -> Rc<T> {
        self.0.borrow_mut().entry(key).or_insert_with(|| make().into()).clone()
    }
}

/// The names and jobs reserved by the fixes that are applied together.
#[derive(Default)]
pub struct Reservations {
    /// Further rounds of fixes follow these.
    pub(crate) is_bulk: bool,
    /// The next suffix to try for each scope and stem.
    pub(crate) suffixes: RefCell<FxHashMap<(Scope, String), u32>>,
    all: RefCell<FxHashSet<Reservation>>,
    new: RefCell<Vec<Reservation>>,
}

/// A function by the span of its first local, or `None` for the module.
pub(crate) type Scope = Option<Span>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Reservation {
    Name(Scope, Name),
    /// The number of a new attribute group.
    Group(u32),
    Job(Span, u64),
}

impl Reservations {
    pub fn bulk() -> Self {
        Self { is_bulk: true, ..Self::default() }
    }

    /// Returns false if `reservation` was already reserved.
    pub(crate) fn insert(&self, reservation: Reservation) -> bool {
        let is_new = self.all.borrow_mut().insert(reservation.clone());
        self.new.borrow_mut().extend(is_new.then_some(reservation));
        is_new
    }

    pub fn take_new(&self) -> Vec<Reservation> {
        self.new.take()
    }

    pub fn try_merge(&self, reservations: Vec<Reservation>) -> bool {
        let mut all = self.all.borrow_mut();
        let is_disjoint = !reservations.iter().any(|reservation| all.contains(reservation));
        all.extend(reservations.into_iter().filter(|_| is_disjoint));
        is_disjoint
    }
}

impl Editor<'_> {
    /// Reserves `job`, for a fix that many diagnostics share. `None` if another fix of the batch
    /// has reserved it.
    pub fn reserve_job(&self, span: Span, job: impl Hash) -> Option<()> {
        self.reservations.insert(Reservation::Job(span, FxBuildHasher.hash_one(job))).then_some(())
    }
}
