use crate::ffi::text;
use crate::sys;

c_enum! {
    /// What sort of bug the checking mode has found.
    FindingKind else Other {
        /// Two accesses that nothing orders, of which one writes.
        DataRace = CUPOLA_FINDING_DATA_RACE,
        /// Out of bounds, released or misaligned.
        BadAccess = CUPOLA_FINDING_BAD_ACCESS,
        /// Of memory that nothing wrote.
        UninitializedRead = CUPOLA_FINDING_UNINITIALIZED_READ,
        /// Threads of a block at different barriers.
        Barrier = CUPOLA_FINDING_BARRIER,
        /// A mask that does not match the lanes.
        WarpOperation = CUPOLA_FINDING_WARP_OPERATION,
        /// Such as a division by zero.
        Arithmetic = CUPOLA_FINDING_ARITHMETIC,
        /// More memory than a GPU allows.
        Limit = CUPOLA_FINDING_LIMIT,
    }
}

/// One thread at one line. A warning is about the line alone, and has zeros for the thread and block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FindingPlace {
    /// Such as "write".
    pub action: String,
    /// The source's or the header's name.
    pub file: String,
    /// From 1.
    pub line: u64,
    /// The text of that line.
    pub source: String,
    /// Its `threadIdx`.
    pub thread: [u32; 3],
    /// Its `blockIdx`.
    pub block: [u32; 3],
}

/// A bug in a kernel, or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Its sort.
    pub kind: FindingKind,
    /// It is undefined, yet common in working code, and fails nothing.
    pub is_warning: bool,
    /// The kernel's signature.
    pub kernel: String,
    /// One line.
    pub summary: String,
    /// The memory that it is about, or empty.
    pub memory: String,
    /// Two for a race.
    pub places: Vec<FindingPlace>,
    /// The whole report.
    pub text: String,
}

impl Finding {
    /// `raw` must be from a context that is still alive.
    pub(crate) unsafe fn from_raw(raw: &sys::cupola_finding) -> Self {
        let place = |place: &sys::cupola_finding_place| FindingPlace {
            action: text(place.action),
            file: text(place.file),
            line: place.line,
            source: text(place.source),
            thread: place.thread,
            block: place.block,
        };
        Self {
            kind: FindingKind::from_raw(raw.kind),
            is_warning: raw.is_warning != 0,
            kernel: text(raw.kernel),
            summary: text(raw.summary),
            memory: text(raw.memory),
            places: raw.places.iter().take(raw.place_count).map(place).collect(),
            text: text(raw.text),
        }
    }
}
