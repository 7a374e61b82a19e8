//! The representation of a [`Type`], in one of three ways:
//! - scalars and common vectors point into static tables, and need no allocation or atomic;
//! - other types of up to [`MAX_UNINTERNED_SIZE`] are reference-counted and compared by structure,
//!   so threads that lower the same type share no lock and no counter;
//! - larger ones are also interned in a weak set, so equal ones are compared by address.
//!
//! Comparing or hashing therefore takes constant time, and a type is freed with its last owner.

use std::hash::{BuildHasher, Hash, Hasher};
use std::mem;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use itertools::iproduct;
use rustc_hash::FxBuildHasher;
use weak_table::WeakHashSet;

use super::{FloatKind, TypeKind};

/// The largest [`SharedType::size`] that is compared and dropped by recursion.
const MAX_UNINTERNED_SIZE: u32 = 64;

/// An immutable type. Cloning it at most increments a reference count.
#[derive(Clone)]
pub struct Type(Storage);

#[derive(Clone)]
enum Storage {
    Static(&'static TypeKind),
    Shared(Arc<SharedType>),
}

/// `hash` is first, so that it decides almost every comparison of different types.
#[derive(PartialEq, Eq)]
struct SharedType {
    hash: u64,
    /// The number of nodes in the tree of the type, saturating. A static type counts as one.
    size: u32,
    kind: TypeKind,
}

static INTERNED: LazyLock<Mutex<WeakHashSet<Weak<SharedType>, FxBuildHasher>>> =
    LazyLock::new(Mutex::default);

/// An array of `$variant(0)`, `$variant(1)` and so on.
macro_rules! enumerate_kinds {
    ($variant:ident) => {{
        let mut kinds = [const { TypeKind::Unknown }; _];
        let mut index = 0;
        while index < kinds.len() {
            // An assignment would run a destructor, which a constant cannot.
            mem::forget(mem::replace(&mut kinds[index], TypeKind::$variant(index as u32)));
            index += 1;
        }
        kinds
    }};
}

static INTEGERS: [TypeKind; 129] = enumerate_kinds!(Integer);
static BYTES: [TypeKind; 129] = enumerate_kinds!(Byte);
static POINTERS: [TypeKind; 32] = enumerate_kinds!(Pointer);

const VECTOR_ELEMENTS: &[Type] = {
    use Type as T;
    &[T::I32, T::FLOAT, T::I64, T::I8, T::I16, T::I1, T::DOUBLE, T::PTR, T::HALF, T::BFLOAT]
};
/// Static vectors have `2^n` lanes for each `n` below this.
const LANE_EXPONENTS: usize = 8;

static VECTORS: LazyLock<Vec<TypeKind>> = LazyLock::new(|| {
    iproduct!(VECTOR_ELEMENTS, 0..LANE_EXPONENTS, [false, true])
        .map(|(element, exponent, scalable)| TypeKind::Vector {
            lanes: 1 << exponent,
            scalable,
            element: element.clone(),
        })
        .collect()
});

fn find_static_vector(lanes: u32, scalable: bool, element: &Type) -> Option<&'static TypeKind> {
    let exponent = lanes.trailing_zeros() as usize;
    if !lanes.is_power_of_two() || exponent >= LANE_EXPONENTS {
        return None;
    }
    let row = VECTOR_ELEMENTS.iter().position(|candidate| candidate == element)?;
    Some(&VECTORS[(row * LANE_EXPONENTS + exponent) * 2 + usize::from(scalable)])
}

/// Declares a constant for each kind, and `find_static`, which also searches the tables.
macro_rules! static_types {
    ($($constant:ident = $variant:ident $(($float:path))?,)*) => {
        impl Type {
            $(pub const $constant: Self = {
                static KIND: TypeKind = TypeKind::$variant $(($float))?;
                Self(Storage::Static(&KIND))
            };)*

            #[inline(always)]
            fn find_static(kind: &TypeKind) -> Option<Self> {
                let entry = match kind {
                    $(TypeKind::$variant $(($float))? => return Some(Self::$constant),)*
                    TypeKind::Integer(bits) => INTEGERS.get(*bits as usize),
                    TypeKind::Byte(bits) => BYTES.get(*bits as usize),
                    TypeKind::Pointer(space) => POINTERS.get(*space as usize),
                    TypeKind::Vector { lanes, scalable, element } => {
                        find_static_vector(*lanes, *scalable, element)
                    }
                    _ => None,
                };
                entry.map(|kind| Self(Storage::Static(kind)))
            }
        }
    };
}

static_types! {
    UNKNOWN = Unknown,
    VOID = Void,
    LABEL = Label,
    METADATA = Metadata,
    TOKEN = Token,
    X86_AMX = X86Amx,
    X86_MMX = X86Mmx,
    HALF = Float(FloatKind::Half),
    BFLOAT = Float(FloatKind::Bfloat),
    FLOAT = Float(FloatKind::Float),
    DOUBLE = Float(FloatKind::Double),
    X86_FP80 = Float(FloatKind::X86Fp80),
    FP128 = Float(FloatKind::Fp128),
    PPC_FP128 = Float(FloatKind::PpcFp128),
}

impl Type {
    // Without the `const` blocks, `&Type::I32` would be a temporary and not `'static`.
    pub const I1: Self = Self(Storage::Static(const { &INTEGERS[1] }));
    pub const I8: Self = Self(Storage::Static(const { &INTEGERS[8] }));
    pub const I16: Self = Self(Storage::Static(const { &INTEGERS[16] }));
    pub const I32: Self = Self(Storage::Static(const { &INTEGERS[32] }));
    pub const I64: Self = Self(Storage::Static(const { &INTEGERS[64] }));
    pub const PTR: Self = Self(Storage::Static(const { &POINTERS[0] }));

    /// A type that contains an unknown type is itself unknown.
    #[inline(always)]
    pub fn new(kind: TypeKind) -> Self {
        Self::find_static(&kind).unwrap_or_else(|| Self::allocate(kind))
    }

    fn allocate(kind: TypeKind) -> Self {
        if kind.components().any(Self::is_unknown) {
            return Self::UNKNOWN;
        }
        let size = kind.components().map(Self::size).fold(1, u32::saturating_add);
        let shared = SharedType { hash: FxBuildHasher.hash_one(&kind), size, kind };
        Self(Storage::Shared(if shared.is_interned() { shared.intern() } else { shared.into() }))
    }

    #[inline]
    pub fn kind(&self) -> &TypeKind {
        match &self.0 {
            Storage::Static(kind) => kind,
            Storage::Shared(shared) => &shared.kind,
        }
    }

    fn size(&self) -> u32 {
        match &self.0 {
            Storage::Static(_) => 1,
            Storage::Shared(shared) => shared.size,
        }
    }
}

impl SharedType {
    fn is_interned(&self) -> bool {
        self.size > MAX_UNINTERNED_SIZE
    }

    /// Not inlined, so that comparing two addresses can be.
    #[inline(never)]
    fn has_equal_structure(&self, other: &Self) -> bool {
        self == other
    }

    fn intern(self) -> Arc<Self> {
        let mut interned = INTERNED.lock().unwrap_or_else(PoisonError::into_inner);
        interned.get(&self).unwrap_or_else(|| {
            let shared = Arc::new(self);
            interned.insert(shared.clone());
            shared
        })
    }
}

/// Drops large components from a worklist, because types can nest thousands deep.
impl Drop for SharedType {
    fn drop(&mut self) {
        let mut worklist = Vec::new();
        let take_components = |parent: &mut Self, worklist: &mut Vec<Self>| {
            if parent.is_interned() {
                let components = parent.kind.components_mut();
                for component in components.filter(|ty| ty.size() > MAX_UNINTERNED_SIZE) {
                    if let Storage::Shared(shared) = mem::replace(component, Type::UNKNOWN).0 {
                        worklist.extend(Arc::into_inner(shared));
                    }
                }
            }
        };
        take_components(self, &mut worklist);
        while let Some(mut component) = worklist.pop() {
            take_components(&mut component, &mut worklist);
        }
    }
}

impl Hash for SharedType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl Hash for Type {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Storage::Static(kind) => std::ptr::hash(*kind, state),
            Storage::Shared(shared) => shared.hash(state),
        }
    }
}

impl PartialEq for Type {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Storage::Static(left), Storage::Static(right)) => std::ptr::eq(*left, *right),
            (Storage::Shared(left), Storage::Shared(right)) => {
                Arc::ptr_eq(left, right) || left.has_equal_structure(right)
            }
            _ => false,
        }
    }
}

impl Eq for Type {}

impl PartialEq<&Type> for Type {
    #[inline]
    fn eq(&self, other: &&Self) -> bool {
        *self == **other
    }
}

impl PartialEq<Type> for &Type {
    #[inline]
    fn eq(&self, other: &Type) -> bool {
        **self == *other
    }
}

#[cfg(test)]
mod tests {
    use std::iter::repeat_n;

    use super::*;

    #[test]
    fn common_types_are_static() {
        let kinds = INTEGERS.iter().chain(&BYTES).chain(&POINTERS).chain(&*VECTORS);
        for kind in kinds {
            assert!(std::ptr::eq(Type::new(kind.clone()).kind(), kind), "{kind:?}");
        }
        assert_eq!(Type::integer(32), Type::I32);
    }

    #[test]
    fn equal_types_have_equal_hashes_at_every_size() {
        for field_count in [0, 1, 31, 32, 63, 64, 1_000] {
            let create = |bits| Type::structure(repeat_n(Type::integer(bits), field_count));
            let (first, second) = (create(999), create(999));
            assert_eq!(first, second);
            assert_eq!(FxBuildHasher.hash_one(&first), FxBuildHasher.hash_one(&second));
            assert_eq!(first == create(998), field_count == 0);
            assert_eq!(std::ptr::eq(first.kind(), second.kind()), field_count >= 64);
        }
    }

    #[test]
    fn deep_types_need_no_deep_stack() {
        let create = || (0..100_000).fold(Type::I8, |element, _| Type::array(1, element));
        let thread = std::thread::Builder::new().stack_size(256 << 10);
        assert!(thread.spawn(move || create() == create()).unwrap().join().unwrap());
    }
}
