//! Values under small keys, each of which can sit in one ring (a circular list with a head node).
//!
//! Everything that the scheduler links lives here and not on a coroutine's stack, because a fatal error abandons
//! stacks without unwinding them.

use std::{
    fmt, iter,
    marker::PhantomData,
    num::NonZeroU32,
    ops::{Index, IndexMut},
};

/// The first node is never used.
const NONE: u32 = 0;

/// Keys and links are offsets in bytes, which saves a multiplication at each use.
pub struct Key<T>(NonZeroU32, PhantomData<T>);

impl<T> Key<T> {
    #[inline(always)]
    const fn at(offset: u32) -> Self {
        debug_assert!(offset != NONE);
        // SAFETY: every offset comes from a key or from the link of a node in use, and the first node never is.
        Self(unsafe { NonZeroU32::new_unchecked(offset) }, PhantomData)
    }

    #[inline(always)]
    const fn offset(self) -> u32 {
        self.0.get()
    }

    /// Undoes [`Self::index`].
    #[inline(always)]
    pub(super) const fn from_index(index: u32) -> Self {
        Self::at(index * size_of::<Node<T>>() as u32)
    }

    #[inline(always)]
    pub const fn index(self) -> u32 {
        self.offset() / size_of::<Node<T>>() as u32
    }
}

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Key<T> {}

impl<T> PartialEq for Key<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Key<T> {}

impl<T> fmt::Debug for Key<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.index())
    }
}

#[derive(Clone)]
struct Node<T> {
    /// `NONE` marks a free node, whose `next` continues the free list.
    previous: u32,
    next: u32,
    value: T,
}

pub struct Arena<T> {
    nodes: Vec<Node<T>>,
    free: u32,
}

impl<T: Copy + Default> Arena<T> {
    pub const fn new() -> Self {
        Self { nodes: Vec::new(), free: NONE }
    }

    /// The new node is a ring of its own.
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Key<T> {
        if self.free == NONE {
            self.grow();
        }
        let offset = self.free;
        self.free = std::mem::replace(self.node_mut(offset), Node { previous: offset, next: offset, value }).next;
        Key::at(offset)
    }

    /// It does not take the new value, which would then have to pass through memory.
    #[cold]
    fn grow(&mut self) {
        let index = self.nodes.len().max(1);
        self.free = u32::try_from(index * size_of::<Node<T>>()).expect("the scheduler's tables are limited to 4 GiB");
        self.nodes.resize(index + 1, Node { previous: NONE, next: NONE, value: T::default() });
    }

    #[inline(always)]
    pub fn remove(&mut self, key: Key<T>) {
        self.bypass(key);
        self.discard(key);
    }

    /// Frees a node without mending its ring, for when the whole ring goes.
    #[inline(always)]
    pub fn discard(&mut self, key: Key<T>) {
        let next = std::mem::replace(&mut self.free, key.offset());
        let node = self.node_mut(key.offset());
        (node.previous, node.next) = (NONE, next);
    }

    /// Takes `key` out of its ring, into one of its own.
    #[inline(always)]
    pub fn unlink(&mut self, key: Key<T>) {
        self.bypass(key);
        let node = self.node_mut(key.offset());
        (node.previous, node.next) = (key.offset(), key.offset());
    }

    #[inline(always)]
    fn bypass(&mut self, key: Key<T>) {
        let Node { previous, next, .. } = *self.node(key.offset());
        self.node_mut(previous).next = next;
        self.node_mut(next).previous = previous;
    }

    /// `key` must be in no other ring.
    #[inline(always)]
    pub fn push_back(&mut self, head: Key<T>, key: Key<T>) {
        let last = std::mem::replace(&mut self.node_mut(head.offset()).previous, key.offset());
        self.node_mut(last).next = key.offset();
        let node = self.node_mut(key.offset());
        (node.previous, node.next) = (last, head.offset());
    }

    #[inline(always)]
    pub fn first(&self, head: Key<T>) -> Option<Key<T>> {
        self.after(head, head)
    }

    #[inline(always)]
    fn after(&self, head: Key<T>, key: Key<T>) -> Option<Key<T>> {
        let next = self.node(key.offset()).next;
        (next != head.offset()).then(|| Key::at(next))
    }

    pub fn ring(&self, head: Key<T>) -> impl Iterator<Item = Key<T>> {
        iter::successors(self.first(head), move |&key| self.after(head, key))
    }

    /// Nodes in use and free ones.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Drops the free nodes at the end.
    pub fn shrink(&mut self) {
        self.nodes.truncate(self.nodes.iter().rposition(|node| node.previous != NONE).map_or(0, |last| last + 1));
        self.nodes.shrink_to_fit();
        self.sort_free_nodes();
    }

    /// Lets the lowest be used first, so that more can go, and so that a crowd walks through memory in order.
    pub fn sort_free_nodes(&mut self) {
        self.free = NONE;
        for (index, node) in self.nodes.iter_mut().enumerate().skip(1).rev().filter(|(_, node)| node.previous == NONE) {
            node.next = std::mem::replace(&mut self.free, Key::<T>::from_index(index as u32).offset());
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = Key<T>> {
        (0..).zip(&self.nodes).filter(|(_, node)| node.previous != NONE).map(|(index, _)| Key::from_index(index))
    }
}

impl<T> Index<Key<T>> for Arena<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, key: Key<T>) -> &T {
        &self.node(key.offset()).value
    }
}

impl<T> IndexMut<Key<T>> for Arena<T> {
    #[inline(always)]
    fn index_mut(&mut self, key: Key<T>) -> &mut T {
        &mut self.node_mut(key.offset()).value
    }
}

impl<T> Arena<T> {
    #[inline(always)]
    fn node(&self, offset: u32) -> &Node<T> {
        debug_assert!((offset as usize) < size_of_val(&*self.nodes));
        // SAFETY: keys and the links of nodes in use come from `insert`, and `shrink` drops only free nodes.
        unsafe { &*self.nodes.as_ptr().byte_add(offset as usize) }
    }

    #[inline(always)]
    fn node_mut(&mut self, offset: u32) -> &mut Node<T> {
        debug_assert!((offset as usize) < size_of_val(&*self.nodes));
        // SAFETY: as in `node`.
        unsafe { &mut *self.nodes.as_mut_ptr().byte_add(offset as usize) }
    }
}
