use std::{mem::ManuallyDrop, ptr, ptr::NonNull};

use super::{Text, Value, sys, value::COLLECTABLE};

/// An owned PHP array, copied on write. Its memory counts against `memory_limit` and goes with the request.
#[repr(transparent)]
pub struct Array(NonNull<sys::HashTable>);

#[derive(Clone)]
pub enum ArrayKey {
    Index(i64),
    Name(Text),
}

impl ArrayKey {
    /// An integer or a string, as PHP takes them: "1" becomes 1.
    #[inline(always)]
    pub fn from_value(value: &Value) -> Option<Self> {
        value.as_int().map(Self::Index).or_else(|| value.as_text().map(Self::from_text))
    }

    fn from_text(text: &Text) -> Self {
        let number = str::from_utf8(text.as_bytes())
            .ok()
            .and_then(|digits| digits.parse::<i64>().ok().filter(|n| n.to_string() == digits));
        number.map_or_else(|| Self::Name(text.clone()), Self::Index)
    }
}

impl std::fmt::Display for ArrayKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Index(index) => index.fmt(f),
            Self::Name(name) => write!(f, "\"{name}\""),
        }
    }
}

impl From<ArrayKey> for Value {
    fn from(key: ArrayKey) -> Self {
        match key {
            ArrayKey::Index(index) => index.into(),
            ArrayKey::Name(name) => name.into(),
        }
    }
}

impl Array {
    pub fn with_capacity(capacity: usize) -> Self {
        // SAFETY: the engine never returns null.
        Self(unsafe { NonNull::new_unchecked(sys::_zend_new_array(capacity as u32)) })
    }

    /// # Safety
    /// `table` must be null or a live array.
    pub(super) unsafe fn share(table: *mut sys::HashTable) -> Option<Self> {
        NonNull::new(table).map(|table| (*ManuallyDrop::new(Self(table))).clone())
    }

    pub fn of_fields<const N: usize>(fields: [(&str, Value); N]) -> Self {
        let mut array = Self::with_capacity(N);
        for (name, value) in fields {
            array.insert(&ArrayKey::Name(Text::new(name.as_bytes())), value);
        }
        array
    }

    pub(super) fn as_ptr(&self) -> *mut sys::HashTable {
        self.0.as_ptr()
    }

    fn table(&self) -> &sys::HashTable {
        // SAFETY: rule 2; nobody else writes to an array that we hold a count on.
        unsafe { self.0.as_ref() }
    }

    pub(super) fn is_counted(&self) -> bool {
        // SAFETY: the union has one field.
        unsafe { self.table().gc.u.type_info & sys::GC_IMMUTABLE == 0 }
    }

    pub fn len(&self) -> usize {
        self.table().nNumOfElements as usize
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    fn writable(&mut self) -> *mut sys::HashTable {
        if !self.is_counted() || self.table().gc.refcount > 1 {
            // SAFETY: rule 2; the engine never returns null.
            *self = Self(unsafe { NonNull::new_unchecked(sys::zend_array_dup(self.as_ptr())) });
        }
        self.as_ptr()
    }

    #[inline(always)]
    fn is_packed(&self) -> bool {
        // SAFETY: both fields of the union are these flags.
        unsafe { self.table().u.flags & sys::HASH_FLAG_PACKED != 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, value: impl Into<Value>) {
        let (value, table) = (value.into(), self.writable());
        // SAFETY: the array is ours alone, and takes over the value's count. The first arm is the engine's own way to
        // fill a list.
        unsafe {
            let used = (*table).nNumUsed;
            if self.is_packed() && used < (*table).nTableSize && (*table).nNextFreeElement == used.into() {
                value.move_to((*table).__bindgen_anon_1.arPacked.add(used as usize));
                ((*table).nNumUsed, (*table).nNextFreeElement) = (used + 1, i64::from(used) + 1);
                (*table).nNumOfElements += 1;
            } else {
                sys::zend_hash_next_index_insert(table, ManuallyDrop::new(value).as_ptr());
            }
        }
    }

    /// Names are taken as they are: "1" does not become 1.
    #[inline]
    pub fn insert(&mut self, key: &ArrayKey, value: impl Into<Value>) {
        let next = self.table().nNextFreeElement;
        if self.is_packed() && matches!(*key, ArrayKey::Index(index) if index == next && index > 0 && index < i64::MAX)
        {
            return self.push(value);
        }
        let value = ManuallyDrop::new(value.into());
        // SAFETY: as in `push`.
        unsafe {
            match key {
                ArrayKey::Index(index) => sys::zend_hash_index_update(self.writable(), *index as u64, value.as_ptr()),
                ArrayKey::Name(name) => sys::zend_hash_update(self.writable(), name.as_ptr(), value.as_ptr()),
            }
        };
    }

    /// Returns the old value, so that the caller chooses when its destructor runs.
    pub fn remove(&mut self, key: &ArrayKey) -> Option<Value> {
        let old = self.get(key)?.clone();
        // SAFETY: the array is ours alone, and `old` keeps the value from being destroyed here.
        unsafe {
            // A list walks over its holes at each change.
            if self.is_packed() {
                sys::zend_hash_packed_to_hash(self.writable());
            }
            // Any release can start the collector, and so other destructors.
            let was_protected = sys::gc_protect(true);
            match key {
                ArrayKey::Index(index) => sys::zend_hash_index_del(self.writable(), *index as u64),
                ArrayKey::Name(name) => sys::zend_hash_del(self.writable(), name.as_ptr()),
            };
            sys::gc_protect(was_protected);
        };
        Some(old)
    }

    #[inline(always)]
    pub fn get(&self, key: &ArrayKey) -> Option<&Value> {
        // SAFETY: rule 2; the element stays put while `self` is borrowed.
        unsafe {
            let found = match key {
                ArrayKey::Index(index) if self.is_packed() || self.is_empty() => {
                    let index = u32::try_from(*index)
                        .ok()
                        .filter(|&index| index < self.table().nNumUsed && !self.is_empty())?;
                    self.table().__bindgen_anon_1.arPacked.add(index as usize)
                }
                ArrayKey::Index(index) => sys::zend_hash_index_find(self.as_ptr(), *index as u64),
                ArrayKey::Name(name) => sys::zend_hash_find(self.as_ptr(), name.as_ptr()),
            };
            (!found.is_null() && !Value::view(found).is_undef()).then(|| Value::view(found).dereferenced())
        }
    }

    /// The first element at or after `position`, with the position that follows it.
    #[inline(always)]
    pub fn entry_from(&self, position: u32) -> Option<(ArrayKey, &Value, u32)> {
        let table = self.table();
        (position..table.nNumUsed).find_map(|position| {
            // SAFETY: the position is in use, and the flag says which layout the elements have.
            let (value, name, index) = unsafe {
                if self.is_packed() {
                    (
                        Value::view(table.__bindgen_anon_1.arPacked.add(position as usize)),
                        ptr::null_mut(),
                        position.into(),
                    )
                } else {
                    let bucket = &*table.__bindgen_anon_1.arData.add(position as usize);
                    (Value::view(&bucket.val), bucket.key, bucket.h as i64)
                }
            };
            (!value.is_undef()).then(|| {
                // SAFETY: the key of a used bucket is null or live.
                let key = unsafe { Text::share(name) }.map_or(ArrayKey::Index(index), ArrayKey::Name);
                (key, value.dereferenced(), position + 1)
            })
        })
    }

    #[inline(always)]
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        let size = if self.is_packed() { size_of::<Value>() } else { size_of::<sys::Bucket>() };
        // SAFETY: the position is in use, and a bucket starts with its value.
        let at =
            move |position| unsafe { Value::view(self.table().__bindgen_anon_1.arPacked.byte_add(position * size)) };
        (0..self.table().nNumUsed as usize).map(at).filter(|value| !value.is_undef()).map(Value::dereferenced)
    }

    /// If true, its keys are 0, 1, 2 and so on, in that order.
    pub fn is_plain_list(&self) -> bool {
        self.is_packed() && self.len() == self.table().nNumUsed as usize
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (ArrayKey, &Value)> {
        let mut position = 0;
        std::iter::from_fn(move || {
            let (key, value, next) = self.entry_from(position)?;
            position = next;
            Some((key, value))
        })
    }
}

impl Default for Array {
    fn default() -> Self {
        // SAFETY: the engine's empty array is immutable and static.
        Self(unsafe { NonNull::new_unchecked((&raw const sys::zend_empty_array).cast_mut()) })
    }
}

impl Clone for Array {
    fn clone(&self) -> Self {
        if self.is_counted() {
            // SAFETY: rule 2.
            unsafe { (*self.as_ptr()).gc.refcount += 1 };
        }
        Self(self.0)
    }
}

impl Drop for Array {
    #[inline]
    fn drop(&mut self) {
        drop(Value::from(Self(self.0)));
    }
}

impl From<Array> for Value {
    #[inline]
    fn from(array: Array) -> Self {
        let type_info = if array.is_counted() { sys::IS_ARRAY | COLLECTABLE } else { sys::IS_ARRAY };
        Self::from_parts(ManuallyDrop::new(array).as_ptr() as usize, type_info)
    }
}

impl<T: Into<Value>> FromIterator<T> for Array {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = items.into_iter();
        let mut array = Self::with_capacity(items.size_hint().0);
        items.for_each(|item| array.push(item));
        array
    }
}
