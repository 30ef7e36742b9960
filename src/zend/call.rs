//! The arguments of one call, with PHP's own coercions and error texts.

use std::ops::RangeInclusive;

use super::{
    Arguments, Array, Callable, Class, Frame, Handle, Handler, Native, Object, Result, Text, Value, exception, sys,
};

pub struct Call(Frame);

/// A type that an argument can be read as.
pub trait Parameter<'a>: Sized {
    /// `Ok(None)` means that the type is wrong.
    fn read(call: &'a Call, index: usize, value: &'a Value) -> Result<Option<Self>>;

    fn type_name() -> String;
}

impl Call {
    #[inline(always)]
    pub(super) fn new(frame: Frame) -> Self {
        Self(frame)
    }

    #[inline(always)]
    fn arguments(&self) -> &[Value] {
        // SAFETY: only a handler's own frame becomes a `Call`.
        unsafe { self.0.arguments_of_internal() }
    }

    #[inline(always)]
    pub(super) fn check_count(&self, known: &RangeInclusive<u32>) -> Result<()> {
        if known.contains(&(self.arguments().len() as u32)) { Ok(()) } else { self.check_declared_count() }
    }

    #[inline(never)]
    fn check_declared_count(&self) -> Result<()> {
        // SAFETY: rule 3; a called frame has a function.
        let function = unsafe { &(*self.0.data().func).common };
        let most = if function.fn_flags & sys::ZEND_ACC_VARIADIC == 0 { function.num_args } else { u32::MAX };
        if (function.required_num_args..=most).contains(&(self.arguments().len() as u32)) {
            return Ok(());
        }
        // SAFETY: it throws in the current frame, which is ours.
        unsafe { sys::zend_wrong_parameters_count_error(function.required_num_args, most) };
        Err(exception::take_thrown())
    }

    /// `$this`, in a method of `T`'s class.
    #[inline(always)]
    pub fn this<T: Native>(&self) -> &Handle<T> {
        Handle::downcast(self.this_object()).expect("a method is only called on its own final class")
    }

    #[inline(always)]
    pub fn this_object(&self) -> &Object {
        self.0.this().expect("a method has $this")
    }

    /// The argument as it is; null if it was left out.
    #[inline(always)]
    pub fn value(&self, index: usize) -> &Value {
        const MISSING: &Value = &Value::NULL;
        self.arguments().get(index).map_or(MISSING, Value::dereferenced)
    }

    #[inline(always)]
    pub fn get<'a, T: Parameter<'a>>(&'a self, index: usize) -> Result<T> {
        T::read(self, index, self.value(index))?.ok_or_else(|| self.wrong_type(index, &T::type_name()))
    }

    #[inline(always)]
    pub fn get_or<'a, T: Parameter<'a>>(&'a self, index: usize, default: T) -> Result<T> {
        if self.has(index) { self.get(index) } else { Ok(default) }
    }

    #[inline(always)]
    pub fn has(&self, index: usize) -> bool {
        index < self.arguments().len()
    }

    #[inline(always)]
    pub fn instance(&self, index: usize, class: Class) -> Result<&Object> {
        let object = self.value(index).as_object().filter(|object| object.is_a(class));
        object.ok_or_else(|| self.wrong_type(index, &class.name()))
    }

    #[inline(always)]
    pub fn optional_instance(&self, index: usize, class: Class) -> Result<Option<&Object>> {
        match self.value(index) {
            value if value.is_null() => Ok(None),
            value if value.as_object().is_some_and(|object| object.is_a(class)) => Ok(value.as_object()),
            _ => Err(self.wrong_type(index, &format!("?{}", class.name()))),
        }
    }

    #[inline(always)]
    pub fn closure(&self, index: usize) -> Result<Callable> {
        Callable::from_closure(self.value(index)).ok_or_else(|| self.wrong_type(index, "Closure"))
    }

    /// Whether any variadic argument has a name.
    #[inline(always)]
    pub fn has_named_arguments(&self) -> bool {
        // SAFETY: rule 3; this word holds the call's flags.
        unsafe { self.0.data().This.u1.type_info & sys::ZEND_CALL_HAS_EXTRA_NAMED_PARAMS != 0 }
    }

    /// The variadic arguments, positional and named.
    #[inline(always)]
    pub fn rest(&self, from: usize) -> Arguments {
        match self.arguments().get(from..).unwrap_or_default() {
            [] if !self.has_named_arguments() => Arguments::None,
            [only] if !self.has_named_arguments() => Arguments::One(only.clone()),
            positional => Arguments::Many(self.with_named(positional)),
        }
    }

    #[inline(never)]
    fn with_named(&self, positional: &[Value]) -> Array {
        // SAFETY: rule 3; the table is there.
        let named =
            self.has_named_arguments().then(|| unsafe { Array::share(self.0.data().extra_named_params) }).flatten();
        let mut all: Array = positional.iter().cloned().collect();
        named.iter().flat_map(Array::iter).for_each(|(name, value)| all.insert(&name, value.clone()));
        all
    }

    /// Passes the call on to the handler that we stand in for.
    pub fn forward(&self, original: Handler) -> Result<Value> {
        // SAFETY: the frame is the one that the engine built for that handler.
        let result = Value::receive(|result| unsafe { original(self.0.0.as_ptr(), result) });
        exception::check().map(|()| result)
    }

    /// Assigns to an argument that was passed by reference.
    pub fn assign(&self, index: usize, value: Value) -> Result<()> {
        let Some(argument) = self.arguments().get(index).filter(|value| value.kind() == sys::IS_REFERENCE) else {
            return Ok(());
        };
        let value = std::mem::ManuallyDrop::new(value);
        // SAFETY: the argument is a reference; the engine takes the value, minding the types of properties bound to it.
        unsafe { sys::zend_try_assign_typed_ref_zval((*argument.as_ptr()).value.ref_, value.as_ptr()) };
        exception::check()
    }

    #[cold]
    pub fn wrong_type(&self, index: usize, expected: &str) -> Object {
        let given = self.value(index).type_name();
        self.refuse(Class::type_error(), index, &format!("must be of type {expected}, {given} given"))
    }

    /// A `ValueError` such as "f(): Argument #1 ($ms) `complaint`".
    #[cold]
    pub fn wrong_value(&self, index: usize, complaint: &str) -> Object {
        self.refuse(Class::value_error(), index, complaint)
    }

    fn refuse(&self, class: Class, index: usize, complaint: &str) -> Object {
        let (length, text) = (complaint.len() as i32, complaint.as_ptr());
        // SAFETY: the format matches its arguments.
        unsafe { sys::zend_argument_error(class.as_ptr(), index as u32 + 1, c"%.*s".as_ptr(), length, text) };
        exception::take_thrown()
    }
}

/// Implements [`Parameter`] for a scalar that weak typing converts.
macro_rules! scalar {
    ($type:ty, $name:literal, $exact:expr, $convert:path) => {
        impl Parameter<'_> for $type {
            #[inline(always)]
            fn read(_: &Call, index: usize, value: &Value) -> Result<Option<Self>> {
                if let Some(exact) = $exact(value) {
                    return Ok(Some(exact));
                }
                let mut converted = Self::default();
                // SAFETY: the engine reads the value and honours the caller's `strict_types`.
                let accepted = unsafe { $convert(value.as_ptr(), &mut converted, index as u32 + 1) };
                exception::check().map(|()| accepted.then_some(converted))
            }

            fn type_name() -> String {
                $name.into()
            }
        }
    };
}

scalar!(i64, "int", Value::as_int, sys::zend_parse_arg_long_slow);
scalar!(bool, "bool", Value::as_bool, sys::zend_parse_arg_bool_slow);

impl Parameter<'_> for Text {
    fn read(_: &Call, index: usize, value: &Value) -> Result<Option<Self>> {
        let (mut copy, mut string) = (value.clone(), std::ptr::null_mut());
        if value.as_text().is_none() {
            // SAFETY: the engine converts our copy in place.
            unsafe { sys::zend_parse_arg_str_slow((&raw mut copy).cast(), &mut string, index as u32 + 1) };
        }
        exception::check().map(|()| copy.as_text().cloned())
    }

    fn type_name() -> String {
        "string".into()
    }
}

impl Parameter<'_> for Array {
    fn read(_: &Call, _: usize, value: &Value) -> Result<Option<Self>> {
        Ok(value.as_array().cloned())
    }

    fn type_name() -> String {
        "array".into()
    }
}

impl Parameter<'_> for Callable {
    #[inline(always)]
    fn read(call: &Call, index: usize, value: &Value) -> Result<Option<Self>> {
        if let Some(closure) = Self::from_closure(value) {
            return Ok(Some(closure));
        }
        let refuse = |reason| call.refuse(Class::type_error(), index, &format!("must be a valid callback, {reason}"));
        Self::resolve(value)?.map(Some).map_err(refuse)
    }

    fn type_name() -> String {
        "callable".into()
    }
}

impl<'a, T: Native> Parameter<'a> for &'a Handle<T> {
    #[inline(always)]
    fn read(_: &Call, _: usize, value: &'a Value) -> Result<Option<Self>> {
        Ok(value.as_object().and_then(Handle::downcast))
    }

    fn type_name() -> String {
        T::class().get().name()
    }
}

impl<'a, T: Parameter<'a>> Parameter<'a> for Option<T> {
    #[inline(always)]
    fn read(call: &'a Call, index: usize, value: &'a Value) -> Result<Option<Self>> {
        if value.is_null() { Ok(Some(None)) } else { Ok(T::read(call, index, value)?.map(Some)) }
    }

    fn type_name() -> String {
        format!("?{}", T::type_name())
    }
}
