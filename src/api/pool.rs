use std::{
    cell::{Cell, OnceCell, RefCell},
    time::Duration,
};

use super::{interfaces, loans::Loans};
use crate::{
    functions, native_class,
    reactor::Instant,
    runtime::{self, Awaited, Body, Coroutine, Queue, Wait, errors},
    sync,
    zend::{
        Array, Backing, Call, Callable, Class, ClassBuilder, ClassSlot, Collector, Enum, Handle, Native, Object,
        Result, Slot, Value, exception,
    },
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Breaker {
    #[default]
    Active,
    Inactive,
    Recovering,
}

static BREAKER_STATE: Enum = Enum::new(
    c"Async\\CircuitBreakerState",
    &[(c"ACTIVE", Backing::None), (c"INACTIVE", Backing::None), (c"RECOVERING", Backing::None)],
);
static BREAKER: ClassSlot = ClassSlot::new();
static STRATEGY: ClassSlot = ClassSlot::new();

struct Settings {
    factory: Callable,
    destructor: Option<Callable>,
    healthcheck: Option<Callable>,
    before_acquire: Option<Callable>,
    before_release: Option<Callable>,
    min: usize,
    interval: Duration,
}

#[derive(Default)]
pub struct Pool {
    settings: OnceCell<Settings>,
    stock: sync::Stock<Value, Queue>,
    lent: RefCell<Loans>,
    is_closed: Cell<bool>,
    breaker: Cell<Breaker>,
    strategy: Slot<Option<Object>>,
    next_check: Slot<Option<Handle<Coroutine>>>,
}

impl Native for Pool {
    const HAS_DESTRUCTOR: bool = true;

    native_class!();

    fn trace(&self, collector: &mut Collector) {
        collector.visit(&*self.stock.idle()).visit(&self.strategy).visit(&self.lent);
        if let Some(settings) = self.settings.get() {
            collector.visit(&settings.factory).visit(&settings.destructor).visit(&settings.healthcheck);
            collector.visit(&settings.before_acquire).visit(&settings.before_release);
        }
    }

    fn destruct(this: &Handle<Self>) -> Result<()> {
        this.close()
    }
}

impl Pool {
    fn settings(&self) -> Result<&Settings> {
        self.settings.get().ok_or_else(closed_error)
    }

    /// Destroys every idle resource, even if some destructors fail.
    fn close(&self) -> Result<()> {
        self.is_closed.set(true);
        self.next_check.take().inspect(|check| check.dismiss());
        self.stock.permits.line.wake_all();
        let failures: Array =
            std::iter::from_fn(|| self.stock.take_idle()).filter_map(|resource| self.destroy(resource).err()).collect();
        let all = || failures.values().filter_map(Value::as_object).cloned();
        let failure = all().find(exception::is_exit).or_else(|| match failures.len() {
            ..=exception::LONGEST_CHAIN => all().reduce(|first, next| exception::chain(next, Some(first))),
            _ => Some(errors::composite(failures.clone())),
        });
        failure.map_or(Ok(()), Err)
    }

    #[inline(never)]
    fn destroy(&self, resource: Value) -> Result<()> {
        self.stock.write_off();
        let destructor = self.settings.get().and_then(|settings| settings.destructor.as_ref());
        destructor.map_or(Ok(()), |destructor| destructor.call(&[resource]).map(drop))
    }

    /// The resource, if the hook has nothing against it. Otherwise it is destroyed.
    #[inline(always)]
    fn screen(&self, name: &str, hook: Option<&Callable>, resource: Value) -> Result<Option<Value>> {
        match hook {
            Some(hook) => self.screen_with(name, hook, resource),
            None => Ok(Some(resource)),
        }
    }

    #[inline(never)]
    fn screen_with(&self, name: &str, hook: &Callable, resource: Value) -> Result<Option<Value>> {
        let complaint = match hook.call(std::slice::from_ref(&resource)) {
            Ok(verdict) if verdict.is_null() || verdict.is_truthy() => return Ok(Some(resource)),
            Ok(_) => Ok(()),
            Err(error) => warn_of(name, error),
        };
        match (complaint, self.destroy(resource)) {
            (complaint, Err(error)) => Err(exception::chain(error, complaint.err())),
            (complaint, Ok(())) => complaint.map(|()| None),
        }
    }

    /// Ends the use of a permit. A pool that has closed meanwhile keeps nothing.
    #[inline(always)]
    fn give_back(&self, resource: Option<Value>) -> Result<()> {
        let (kept, unwanted) = if self.is_closed.get() { (None, resource) } else { (resource, None) };
        self.stock.give_back(kept);
        unwanted.map_or(Ok(()), |resource| self.destroy(resource))
    }

    fn make(&self) -> Result<Value> {
        self.stock.make(|| self.settings()?.factory.call(&[]))
    }

    fn set_breaker(&self, state: Breaker) {
        self.breaker.set(state);
        if state == Breaker::Inactive {
            self.stock.permits.line.wake_all();
        }
    }

    /// Asks the strategy whether an open breaker may try again.
    #[inline(always)]
    fn is_available(&self) -> Result<bool> {
        if let Some(strategy) =
            (self.breaker.get() == Breaker::Inactive && !self.is_closed.get()).then(|| self.strategy.get()).flatten()
            && strategy.call_method("shouldrecover", &[])?.is_truthy()
            && self.breaker.get() == Breaker::Inactive
        {
            self.breaker.set(Breaker::Recovering);
        }
        Ok(self.is_serving())
    }

    #[inline(always)]
    fn is_serving(&self) -> bool {
        !self.is_closed.get() && self.breaker.get() != Breaker::Inactive
    }

    fn refusal(&self) -> Object {
        match self.is_closed.get() {
            true => closed_error(),
            false => errors::new(&errors::SERVICE_UNAVAILABLE, "Service is unavailable (circuit breaker is open)"),
        }
    }

    fn acquire(this: &Handle<Self>, timeout: Duration) -> Result<Value> {
        // One who must wait anyway takes its place in line first.
        if this.stock.permits.has_free() {
            runtime::checkpoint()?;
        }
        if !(this.is_serving() && this.stock.permits.try_acquire()) {
            Self::wait_for_permit(this, timeout)?;
        }
        Self::lend(this)?.ok_or_else(closed_error)
    }

    #[inline(never)]
    fn wait_for_permit(this: &Handle<Self>, timeout: Duration) -> Result<()> {
        let (permits, mut deadline) = (&this.stock.permits, None);
        while this.is_available()? {
            if !permits.try_acquire() {
                let wait = Wait::new()?;
                wait.until((!timeout.is_zero()).then(|| *deadline.get_or_insert_with(|| Instant::now() + timeout)));
                match wait.park_for(permits, Awaited::object(this.as_object()), None)? {
                    Wait::GRANTED => {}
                    Wait::DEADLINE => return Err(errors::timed_out(timeout.as_millis() as i64)),
                    _ => continue,
                }
            }
            if this.is_serving() {
                return Ok(());
            }
            permits.release();
        }
        Err(this.refusal())
    }

    /// Turns a permit into a resource. `None` if the pool closed meanwhile.
    #[inline(always)]
    fn lend(this: &Handle<Self>) -> Result<Option<Value>> {
        let resource = Self::obtain(this).map_err(|error| this.forfeit(error))?;
        if this.is_closed.get() {
            return this.give_back(Some(resource)).map(|()| None);
        }
        this.lent.borrow_mut().add(resource.clone());
        Ok(Some(resource))
    }

    #[inline(always)]
    fn obtain(this: &Handle<Self>) -> Result<Value> {
        while let Some(idle) = this.stock.take_idle() {
            if let Some(resource) = this.screen("beforeAcquire", this.settings()?.before_acquire.as_ref(), idle)? {
                return Ok(resource);
            }
        }
        Self::make_or_report(this)
    }

    #[inline(never)]
    fn make_or_report(this: &Handle<Self>) -> Result<Value> {
        this.make().or_else(|error| {
            Some(error.clone()).filter(is_failure).map_or(Ok(()), |error| Self::report(this, Some(error)))?;
            Err(error)
        })
    }

    /// Gives back the permit of a step that has failed, and lost its resource.
    #[cold]
    fn forfeit(&self, error: Object) -> Object {
        self.stock.give_back(None);
        error
    }

    fn release(this: &Handle<Self>, resource: &Value) -> Result<()> {
        let foreign = || errors::new(&errors::POOL, "Cannot release a resource that is not on loan from this pool");
        let loan = this.lent.borrow_mut().remove(resource);
        let resource = loan.ok_or_else(foreign)?;
        if this.is_closed.get() {
            return this.give_back(Some(resource));
        }
        let screened = this.screen("beforeRelease", this.settings()?.before_release.as_ref(), resource);
        let kept = screened.map_err(|error| this.forfeit(error))?;
        let is_rejected = kept.is_none();
        this.give_back(kept)?;
        let failure = || exception::new(Class::exception(), "Resource validation failed");
        if this.strategy.is_some() { Self::report(this, is_rejected.then(failure)) } else { Ok(()) }
    }

    #[inline(never)]
    fn report(this: &Handle<Self>, failure: Option<Object>) -> Result<()> {
        let Some(strategy) = this.strategy.get() else { return Ok(()) };
        match failure {
            Some(error) => strategy.call_method("reportfailure", &[this.clone().into(), error.into()]).map(drop),
            None => strategy.call_method("reportsuccess", &[this.clone().into()]).map(drop),
        }
    }

    fn fill_to_minimum(&self) -> Result<()> {
        while self.stock.total() < self.settings()?.min && !self.is_closed.get() && self.stock.permits.try_acquire() {
            let resource = self.make().map_err(|error| self.forfeit(error))?;
            self.give_back(Some(resource))?;
        }
        Ok(())
    }

    /// The timer holds the pool weakly, and keeps neither it nor the script alive.
    fn schedule_check(this: &Handle<Self>) -> Result<()> {
        let settings = this.settings()?;
        if settings.interval.is_zero() || this.is_closed.get() {
            return Ok(());
        }
        let run = |weak: &Object| {
            let pool = weak.follow()?;
            let Some(pool) = pool.as_ref().and_then(Handle::<Self>::downcast) else { return Ok(Value::NULL) };
            let checked = pool.check_health().or_else(|error| warn_of("background check", error));
            Self::schedule_check(pool).and(checked).map(Value::from)
        };
        let check = Coroutine::dormant(Body::Helper(run, this.as_object().weak_reference()?), |wait| {
            wait.weakly_until(Instant::now() + settings.interval);
            Ok(())
        })?;
        this.next_check.set(Some(check));
        Ok(())
    }

    fn check_health(&self) -> Result<()> {
        let (hook, count) = (self.settings()?.healthcheck.as_ref(), self.stock.idle().len());
        for _ in (0..count).take_while(|_| hook.is_some() && self.stock.permits.try_acquire()) {
            let screened = self.stock.take_idle().map_or(Ok(None), |idle| self.screen("healthcheck", hook, idle));
            self.give_back(screened.map_err(|error| self.forfeit(error))?)?;
        }
        if self.breaker.get() == Breaker::Inactive { Ok(()) } else { self.fill_to_minimum() }
    }
}

fn closed_error() -> Object {
    errors::new(&errors::POOL, "Pool is closed")
}

fn is_failure(thrown: &Object) -> bool {
    !exception::is_exit(thrown) && !errors::is_cancellation(thrown)
}

/// An error of a check becomes a warning. A cancellation stays what it is.
fn warn_of(name: &str, thrown: Object) -> Result<()> {
    if exception::is_exit(&thrown) || !errors::is_error(&thrown) {
        return Err(thrown);
    }
    exception::warn(&format!("The {name} of a Pool failed with {}", errors::describe(&thrown)))
}

const GET_STATE: &str = "getState(): Async\\CircuitBreakerState";

pub fn register() {
    BREAKER_STATE.register();
    interfaces::declare(
        "Async\\CircuitBreaker",
        None,
        &[GET_STATE, "activate(): void", "deactivate(): void", "recover(): void"],
        &BREAKER,
    );
    let reports = [
        "reportSuccess(mixed $source): void",
        "reportFailure(mixed $source, Throwable $error): void",
        "shouldRecover(): bool",
    ];
    interfaces::declare("Async\\CircuitBreakerStrategy", None, &reports, &STRATEGY);
    let methods = functions! {
        "__construct(callable $factory, ?callable $destructor = null, ?callable $healthcheck = null, \
         ?callable $beforeAcquire = null, ?callable $beforeRelease = null, int $min = 0, int $max = 10, \
         int $healthcheckInterval = 0)" => construct,
        "acquire(int $timeout = 0): mixed" => |call| Pool::acquire(this(call), call.milliseconds(0)?),
        "tryAcquire(): mixed" => |call| match this(call).is_available()? && this(call).stock.permits.try_acquire() {
            true => Pool::lend(this(call)),
            false => Ok(None),
        },
        "release(mixed $resource): void" => |call| Pool::release(this(call), call.value(0)),
        "close(): void" => |call| this(call).close(),
        "isClosed(): bool" => |call| Ok(this(call).is_closed.get()),
        "count(): int" => |call| Ok(this(call).stock.total()),
        "idleCount(): int" => |call| Ok(this(call).stock.idle().len()),
        "activeCount(): int" => |call| Ok(this(call).stock.total() - this(call).stock.idle().len()),
        "setCircuitBreakerStrategy(?Async\\CircuitBreakerStrategy $strategy): void" => |call| {
            call.optional_instance(0, STRATEGY.get()).map(|strategy| this(call).strategy.set(strategy.cloned()))
        },
        GET_STATE => |call| Ok(BREAKER_STATE.case(this(call).breaker.get() as usize)),
        "activate(): void" => |call| set_breaker(call, Breaker::Active),
        "deactivate(): void" => |call| set_breaker(call, Breaker::Inactive),
        "recover(): void" => |call| set_breaker(call, Breaker::Recovering),
    };
    ClassBuilder::new("Async\\Pool").implements(&[Class::countable(), BREAKER.get()]).methods(methods).native::<Pool>();
}

fn this(call: &Call) -> &Handle<Pool> {
    call.this()
}

fn set_breaker(call: &Call, state: Breaker) -> Result<()> {
    this(call).set_breaker(state);
    Ok(())
}

fn construct(call: &Call) -> Result<()> {
    let (factory, destructor, healthcheck) = (call.get(0)?, call.get(1)?, call.get(2)?);
    let (before_acquire, before_release) = (call.get(3)?, call.get(4)?);
    let min = usize::try_from(call.get_or(5, 0i64)?).map_err(|_| call.wrong_value(5, "must be >= 0"))?;
    let max = usize::try_from(call.get_or(6, 10i64)?)
        .ok()
        .filter(|&max| max > 0)
        .ok_or_else(|| call.wrong_value(6, "must be >= 1"))?;
    if min > max {
        return Err(call.wrong_value(5, "must be <= max"));
    }
    let (pool, interval) = (this(call), call.milliseconds(7)?);
    let settings = Settings { factory, destructor, healthcheck, before_acquire, before_release, min, interval };
    pool.settings.set(settings).map_err(|_| super::constructed_twice())?;
    pool.stock.permits.grow(max);
    // The engine runs no destructor after a failed constructor.
    pool.fill_to_minimum()
        .and_then(|()| Pool::schedule_check(pool))
        .map_err(|error| exception::chain(error, pool.close().err()))
}
