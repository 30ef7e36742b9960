//! Things that settle once, and awaiting them.

use std::cell::{Cell, RefCell};

use super::{Awaited, Coroutine, Queue, Wait, checkpoint, errors};
use crate::{
    reactor::Instant,
    zend::{Collector, Handle, Native, Object, PhpThread, Result, Slot, Trace, Value},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Pending,
    Succeeded,
    Failed,
}

/// An outcome, its waiters, and whether anybody has taken note of a failure.
pub struct Completion {
    value: Slot<Value>,
    waiters: Queue,
    state: Cell<State>,
    read: Cell<bool>,
    /// Somebody has been given the outcome.
    taken: Cell<bool>,
    /// Its awaiter gave up on a token, so a late failure is only a warning.
    abandoned: Cell<bool>,
}

impl Default for Completion {
    /// A constant, which is written in place and not copied there.
    #[inline(always)]
    fn default() -> Self {
        const {
            Self {
                value: Slot::new(Value::NULL),
                waiters: Queue::new(),
                state: Cell::new(State::Pending),
                read: Cell::new(false),
                taken: Cell::new(false),
                abandoned: Cell::new(false),
            }
        }
    }
}

impl Completion {
    #[inline(always)]
    pub fn is_settled(&self) -> bool {
        self.state.get() != State::Pending
    }

    pub fn has_succeeded(&self) -> bool {
        self.state.get() == State::Succeeded
    }

    /// Does nothing the second time.
    #[inline(always)]
    pub fn settle(&self, outcome: Result<Value>) {
        if !self.is_settled() {
            self.state.set(if outcome.is_ok() { State::Succeeded } else { State::Failed });
            self.value.set(outcome.unwrap_or_else(Value::from));
            self.waiters.wake_all();
        }
    }

    /// The outcome, without counting as reading it. Null while pending.
    #[inline(always)]
    pub fn peek(&self) -> Result<Value> {
        let value = self.value.get();
        if self.state.get() == State::Failed { value.into_object().map_or(Ok(Value::NULL), Err) } else { Ok(value) }
    }

    #[inline(always)]
    pub fn read(&self) -> Result<Value> {
        self.mark_taken();
        self.peek().inspect_err(|_| self.mark_read())
    }

    #[cold]
    fn read_failure(&self) -> Result<()> {
        self.read().map(drop)
    }

    pub fn mark_taken(&self) {
        self.taken.set(self.is_settled());
    }

    pub fn is_taken(&self) -> bool {
        self.taken.get()
    }

    /// The failure, if nobody has read it. That counts as reading it.
    pub fn take_unread_failure(&self) -> Option<Object> {
        if self.is_read() { None } else { self.read().err() }
    }

    /// Also covers a failure that is yet to come.
    pub fn mark_read(&self) {
        self.read.set(true);
    }

    pub fn is_read(&self) -> bool {
        self.read.get()
    }

    pub fn mark_abandoned(&self) {
        self.abandoned.set(true);
    }

    pub fn is_abandoned(&self) -> bool {
        self.abandoned.get()
    }

    pub fn is_awaited(&self) -> bool {
        !self.waiters.is_empty()
    }

    pub fn is_cancelled(&self) -> bool {
        self.peek().is_err_and(|failure| errors::is_cancellation(&failure))
    }

    /// Lets go of the outcome early, when nobody can ask for it any more.
    #[inline(always)]
    pub(super) fn discard(&self) {
        self.value.set(Value::NULL);
    }
}

impl Trace for Completion {
    fn trace(&self, collector: &mut Collector) {
        collector.visit(&self.value);
    }
}

/// The Rust side of `Async\Awaitable`.
pub trait Awaitable {
    fn completion(&self) -> &Completion;

    /// When it settles by the clock alone, and who waits for that. [`Self::completion`] must notice that time has passed.
    fn deadline(&self) -> Option<(Instant, &Completion)> {
        None
    }

    /// It was passed to a call that waits.
    fn mark_used(&self) {}

    /// The scope that it enlisted with has been cancelled. This must not run PHP code.
    fn on_scope_cancelled(_this: &Handle<Self>)
    where
        Self: Sized,
    {
    }
}

type CancelHook = fn(&Object);
type Cast = fn(&Object) -> Option<&dyn Awaitable>;

static CASTS: PhpThread<RefCell<Vec<Cast>>> = PhpThread::new(RefCell::new(Vec::new()));
static CANCEL_HOOKS: PhpThread<RefCell<Vec<CancelHook>>> = PhpThread::new(RefCell::new(Vec::new()));

pub(super) fn tell_scope_cancelled(object: &Object) {
    CANCEL_HOOKS.borrow().iter().for_each(|hook| hook(object));
}

pub fn register_awaitable<T: Native + Awaitable>() {
    CASTS.borrow_mut().push(|object| Handle::<T>::downcast(object).map(|handle| &**handle as &dyn Awaitable));
    CANCEL_HOOKS.borrow_mut().push(|object| Handle::downcast(object).into_iter().for_each(T::on_scope_cancelled));
}

/// An awaitable object in hand: what a wait is for, or the token that ends it.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    object: &'a Object,
    awaitable: &'a dyn Awaitable,
}

impl<'a> Target<'a> {
    #[inline(always)]
    pub fn of(object: &'a Object) -> Result<Self> {
        let awaitable = match Handle::<Coroutine>::downcast(object) {
            Some(coroutine) => &**coroutine,
            None => Self::cast(object)?,
        };
        Ok(Self { object, awaitable })
    }

    fn cast(object: &Object) -> Result<&dyn Awaitable> {
        let awaitable = CASTS.borrow().iter().find_map(|cast| cast(object));
        awaitable.inspect(|awaitable| awaitable.mark_used()).ok_or_else(|| {
            errors::misuse(format!(
                "Cannot await {}: only the classes of the Async namespace can be",
                object.class().name()
            ))
        })
    }

    pub fn object(&self) -> &'a Object {
        self.object
    }

    #[inline(always)]
    pub fn completion(&self) -> &'a Completion {
        self.awaitable.completion()
    }

    /// It must not have settled. With a deadline it may fire twice.
    #[inline(always)]
    pub fn arm(&self, wait: &Wait, awaited: Awaited, tag: u32) {
        let (completion, awaited) = match self.awaitable.deadline() {
            Some((deadline, completion)) => (wait.on_timer(deadline, awaited, tag), (completion, Awaited::Hidden)).1,
            None => (self.completion(), awaited),
        };
        wait.on_queue(&completion.waiters, awaited, tag);
    }

    /// As a token: fails if it has settled.
    #[inline(always)]
    pub fn check(token: Option<&Self>) -> Result<()> {
        token.filter(|token| token.completion().is_settled()).map_or(Ok(()), |token| Err(token.abort_reason()))
    }

    #[cold]
    pub fn abort_reason(&self) -> Object {
        errors::operation_canceled(self.completion().read().err())
    }

    /// Waits for the outcome. The token ends only the wait, not the work.
    #[inline(always)]
    pub fn outcome(&self, token: Option<&Target>) -> Result<Value> {
        let completion = self.completion();
        if !completion.is_settled() {
            self.wait_until_settled(token)?;
        } else {
            checkpoint().or_else(|cancellation| self.unless_failed(cancellation))?;
        }
        let completion = self.completion();
        if !completion.has_succeeded() {
            completion.read_failure()?;
        }
        completion.mark_taken();
        Ok(completion.value.get())
    }

    fn wait_until_settled(self, token: Option<&Target>) -> Result<()> {
        Target::check(token).inspect_err(|_| self.completion().mark_abandoned())?;
        if token.is_none() && self.awaitable.deadline().is_none() {
            let waited = self.completion().waiters.wait(Awaited::object(self.object), || ());
            return waited.or_else(|cancellation| self.unless_failed(cancellation));
        }
        let wait = Wait::new()?;
        self.arm(&wait, Awaited::object(self.object), 0);
        token.inspect(|token| wait.on_unsettled_token(token));
        match (wait.park(), token) {
            (Ok(Wait::TOKEN), Some(token)) if token.object != self.object => {
                self.completion().mark_abandoned();
                Err(token.abort_reason())
            }
            (Ok(_), _) => Ok(()),
            (Err(cancellation), _) => self.unless_failed(cancellation),
        }
    }

    /// An error that has arrived outranks the awaiter's cancellation, which then stays pending.
    #[cold]
    fn unless_failed(self, cancellation: Object) -> Result<()> {
        match self.completion().peek() {
            Err(error) if errors::is_error(&error) && errors::is_cancellation(&cancellation) => {
                Coroutine::current()?.defer_cancellation(cancellation);
                Ok(())
            }
            _ => Err(cancellation),
        }
    }
}
