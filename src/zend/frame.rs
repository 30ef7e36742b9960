//! Call frames and places in the source.

use std::{fmt, mem, ptr::NonNull, slice};

use super::{Array, Object, Text, Value, sys, value::bytes_of};

/// One call on a coroutine's VM stack (rule 3).
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Frame(pub(super) NonNull<sys::zend_execute_data>);

pub(super) const HEADER_SLOTS: usize = size_of::<sys::zend_execute_data>().div_ceil(size_of::<Value>());

impl Frame {
    #[inline(always)]
    pub fn current() -> Option<Self> {
        // SAFETY: rule 1.
        NonNull::new(unsafe { eg!(current_execute_data) }).map(Self)
    }

    /// # Safety
    /// `frame` must be live (rule 3).
    #[inline(always)]
    pub unsafe fn from_raw(frame: *mut sys::zend_execute_data) -> Self {
        // SAFETY: a live frame is not null.
        Self(unsafe { NonNull::new_unchecked(frame) })
    }

    #[inline(always)]
    pub fn this(&self) -> Option<&Object> {
        // SAFETY: rule 3; the caller keeps `$this` alive.
        unsafe { Value::view(&self.data().This) }.as_object()
    }

    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// `static`, in a static method.
    pub fn called_class(self) -> Option<super::Class> {
        // SAFETY: rule 3; without an object, that field holds a class or null.
        let class = unsafe { self.data().This.value.ce };
        // SAFETY: a running method's class is linked.
        (self.this().is_none() && !class.is_null()).then(|| unsafe { super::Class::from_raw(class) })
    }

    #[inline(always)]
    pub(super) fn data(&self) -> &sys::zend_execute_data {
        // SAFETY: rule 3.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn caller(self) -> Option<Self> {
        NonNull::new(self.data().prev_execute_data).map(Self)
    }

    #[inline(always)]
    fn kind(self) -> Option<u32> {
        // SAFETY: rule 3; every variant of a function starts with its type.
        unsafe { self.data().func.as_ref().map(|function| function.type_.into()) }
    }

    #[inline(always)]
    pub fn is_internal(self) -> bool {
        self.kind() == Some(sys::ZEND_INTERNAL_FUNCTION)
    }

    pub fn function_name(&self) -> &[u8] {
        // SAFETY: rule 3; a frame keeps its function alive.
        unsafe { self.data().func.as_ref().map_or(&[], |function| bytes_of(function.common.function_name)) }
    }

    /// The class that declares the function.
    pub fn class_name(&self) -> &[u8] {
        // SAFETY: as above.
        unsafe {
            self.data().func.as_ref().and_then(|f| f.common.scope.as_ref()).map_or(&[], |class| bytes_of(class.name))
        }
    }

    /// The positional arguments of an internal call; none for PHP code.
    #[inline(always)]
    pub fn arguments(&self) -> &[Value] {
        // SAFETY: just checked.
        if self.is_internal() { unsafe { self.arguments_of_internal() } } else { &[] }
    }

    /// # Safety
    /// The frame must be an internal one.
    #[inline(always)]
    pub(super) unsafe fn arguments_of_internal(&self) -> &[Value] {
        // SAFETY: rule 3; they follow the header, which keeps their number here.
        unsafe {
            let count = self.data().This.u2.num_args;
            slice::from_raw_parts(self.0.as_ptr().cast::<Value>().add(HEADER_SLOTS), count as usize)
        }
    }

    /// What `debug_backtrace()` would give in a function called from this frame.
    pub fn backtrace(self, options: i64, limit: i64) -> Value {
        // SAFETY: rule 3; building a trace only reads frames.
        Value::receive(|trace| unsafe {
            let own = mem::replace(&mut eg!(current_execute_data), self.0.as_ptr());
            sys::zend_fetch_debug_backtrace(trace, 0, options as i32, limit.min(i32::MAX.into()) as i32);
            eg!(current_execute_data) = own;
        })
    }
}

/// A line of PHP code, or an unknown place.
#[derive(Clone, Default)]
pub struct Location {
    pub file: Option<Text>,
    pub line: u32,
}

impl Location {
    #[inline(always)]
    pub fn here() -> Self {
        Self::of(Frame::current())
    }

    /// The innermost PHP code at or below `frame`.
    #[inline(always)]
    pub fn of(mut frame: Option<Frame>) -> Self {
        while let Some(internal) = frame.filter(|frame| frame.is_internal() || frame.kind().is_none()) {
            frame = internal.caller();
        }
        // SAFETY: rule 3; a user frame has an op array, and an opline once it has started.
        frame.map_or_else(Self::default, |frame| unsafe {
            let code = &(*frame.data().func).op_array;
            let line = frame.data().opline.as_ref().map(|opline| opline.lineno).filter(|&line| line != 0);
            Self { file: Text::share(code.filename), line: line.unwrap_or(code.line_start) }
        })
    }

    pub fn is_known(&self) -> bool {
        self.file.is_some()
    }

    /// `[file, line]`, or `[null, 0]`.
    pub fn to_array(&self) -> Array {
        [Value::from(self.file.clone()), self.line.into()].into_iter().collect()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{file}:{}", self.line),
            None => f.write_str("unknown"),
        }
    }
}
