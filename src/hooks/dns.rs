//! Name look-ups: libc's own resolver, run on a worker thread with copies of the question.

use std::{
    alloc::{Layout, handle_alloc_error},
    cell::RefCell,
    ffi::{CStr, CString, c_char, c_int, c_void},
    mem,
    net::IpAddr,
    ptr,
    sync::Arc,
};

use libc::{addrinfo, hostent, sockaddr, socklen_t};

use super::{errno, fail_as, is_php_thread, permit};
use crate::{
    runtime::{self, errors},
    zend::{Frame, PhpThread, contain, exception, sys},
};

const TRY_AGAIN: c_int = 2;

fn is_polite() -> bool {
    is_php_thread() && runtime::would_block_others() && Frame::current().is_some_and(Frame::is_internal)
}

/// `question` must tell all that the job depends on. `None` if the wait was interrupted, and an exception is pending.
fn look_up<T: Clone + Send + 'static>(question: String, job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let ask = || runtime::offload_shared(&errors::DNS, question, job);
    let wait = || permit::keeping(ask).map_err(exception::throw).ok();
    contain(|| if runtime::is_interrupted() { None } else { wait() })
}

/// # Safety
/// `text` must be null or terminated.
unsafe fn copy(text: *const c_char) -> Option<CString> {
    // SAFETY: the caller vouches for the string.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_owned())
}

fn pointer(text: &Option<CString>) -> *const c_char {
    text.as_ref().map_or(ptr::null(), |text| text.as_ptr())
}

fn needs_look_up(host: &Option<CString>) -> bool {
    host.as_ref().is_some_and(|host| !host.to_str().is_ok_and(|host| host.parse::<IpAddr>().is_ok()))
}

/// libc's answer, which is freed if nobody is left to take it.
struct Addresses(*mut addrinfo);

// SAFETY: the list is plain heap memory that only its owner touches.
unsafe impl Send for Addresses {}

impl Clone for Addresses {
    /// In the form that glibc's `freeaddrinfo()` takes: a block for each entry with its address, and one for a name.
    fn clone(&self) -> Self {
        let mut copy = Self(ptr::null_mut());
        let (mut next, mut last_link) = (self.0, &raw mut copy.0);
        // SAFETY: the list is whole, and each block has room for what goes into it.
        unsafe {
            while let Some(&entry) = next.as_ref() {
                let layout = Layout::array::<u8>(size_of::<addrinfo>() + entry.ai_addrlen as usize).expect("small");
                let block = libc::malloc(layout.size()).cast::<addrinfo>();
                block.is_null().then(|| handle_alloc_error(layout));
                let ai_addr = libc::memcpy(block.add(1).cast(), entry.ai_addr.cast(), entry.ai_addrlen as usize).cast();
                let ai_canonname =
                    entry.ai_canonname.as_ref().map_or(ptr::null_mut(), |_| libc::strdup(entry.ai_canonname));
                block.write(addrinfo { ai_addr, ai_canonname, ai_next: ptr::null_mut(), ..entry });
                (*last_link, last_link, next) = (block, &raw mut (*block).ai_next, entry.ai_next);
            }
        }
        copy
    }
}

impl Drop for Addresses {
    fn drop(&mut self) {
        // SAFETY: the list is ours, or null.
        unsafe { libc::freeaddrinfo(self.0) };
    }
}

pub unsafe extern "C" fn getaddrinfo(
    host: *const c_char,
    service: *const c_char,
    hints: *const addrinfo,
    result: *mut *mut addrinfo,
) -> c_int {
    // SAFETY: here and below, the caller passes what libc's function takes.
    unsafe {
        let own_host = is_polite().then(|| copy(host)).flatten();
        if !needs_look_up(&own_host) {
            return libc::getaddrinfo(host, service, hints, result);
        }
        let (own_service, wishes) = (
            copy(service),
            hints.as_ref().map(|hints| (hints.ai_flags, hints.ai_family, hints.ai_socktype, hints.ai_protocol)),
        );
        let answer = look_up(format!("addresses {own_host:?} {own_service:?} {wishes:?}"), move || {
            let hints = wishes.map(|(ai_flags, ai_family, ai_socktype, ai_protocol)| addrinfo {
                ai_flags,
                ai_family,
                ai_socktype,
                ai_protocol,
                ..mem::zeroed()
            });
            let mut found = Addresses(ptr::null_mut());
            let code = libc::getaddrinfo(
                pointer(&own_host),
                pointer(&own_service),
                hints.as_ref().map_or(ptr::null(), ptr::from_ref),
                &mut found.0,
            );
            (code, errno(), found)
        });
        let Some((code, error, found)) = answer else { return libc::EAI_FAIL };
        *result = mem::ManuallyDrop::new(found).0;
        fail_as(error);
        code
    }
}

/// A host entry, with the buffer that it points into.
struct Host(hostent, #[allow(dead_code, reason = "the entry points into it")] Vec<c_char>);

// SAFETY: the entry points only into its own buffer.
unsafe impl Send for Host {}
// SAFETY: nobody changes it.
unsafe impl Sync for Host {}

/// PHP frees the buffer that it passes as soon as another coroutine looks a name up, so the answer is kept here. Its
/// callers use it before they wait again.
static LAST_HOST: PhpThread<RefCell<Option<Arc<Host>>>> = PhpThread::new(RefCell::new(None));

unsafe extern "C" {
    #[link_name = "gethostbyname_r"]
    fn libc_gethostbyname_r(
        name: *const c_char,
        entry: *mut hostent,
        buffer: *mut c_char,
        length: usize,
        result: *mut *mut hostent,
        error: *mut c_int,
    ) -> c_int;
}

pub unsafe extern "C" fn gethostbyname_r(
    name: *const c_char,
    entry: *mut hostent,
    buffer: *mut c_char,
    length: usize,
    result: *mut *mut hostent,
    error: *mut c_int,
) -> c_int {
    // SAFETY: as above.
    unsafe {
        let own_name = is_polite().then(|| copy(name)).flatten();
        if !needs_look_up(&own_name) {
            return libc_gethostbyname_r(name, entry, buffer, length, result, error);
        }
        let answer = look_up(format!("host {own_name:?}"), move || {
            let mut size = 1024;
            loop {
                let (mut entry, mut buffer, mut found, mut error) = (mem::zeroed(), vec![0; size], ptr::null_mut(), 0);
                match libc_gethostbyname_r(
                    pointer(&own_name),
                    &mut entry,
                    buffer.as_mut_ptr(),
                    size,
                    &mut found,
                    &mut error,
                ) {
                    libc::ERANGE => size *= 2,
                    _ => return ((!found.is_null()).then(|| Arc::new(Host(entry, buffer))), error),
                }
            }
        });
        let (host, code) = answer.unwrap_or((None, TRY_AGAIN));
        let mut last = LAST_HOST.borrow_mut();
        *last = host;
        (*result, *error) = (last.as_ref().map_or(ptr::null_mut(), |host| (&raw const host.0).cast_mut()), code);
        sys::true_async_set_dns_error(ptr::null_mut(), code);
        0
    }
}

pub unsafe extern "C" fn getnameinfo(
    address: *const sockaddr,
    size: socklen_t,
    host: *mut c_char,
    host_size: socklen_t,
    service: *mut c_char,
    service_size: socklen_t,
    flags: c_int,
) -> c_int {
    // SAFETY: as above; the answer is as long as the caller's buffer.
    unsafe {
        if !is_polite()
            || host.is_null()
            || !service.is_null()
            || flags & libc::NI_NUMERICHOST != 0
            || size as usize > size_of::<libc::sockaddr_storage>()
        {
            return libc::getnameinfo(address, size, host, host_size, service, service_size, flags);
        }
        let mut own: libc::sockaddr_storage = mem::zeroed();
        ptr::copy_nonoverlapping(address.cast::<u8>(), (&raw mut own).cast(), size as usize);
        let bytes = std::slice::from_raw_parts(address.cast::<u8>(), size as usize);
        let answer = look_up(format!("name {bytes:?} {host_size} {flags}"), move || {
            let mut name = vec![0; host_size as usize];
            (
                libc::getnameinfo(
                    (&raw const own).cast(),
                    size,
                    name.as_mut_ptr(),
                    host_size,
                    ptr::null_mut(),
                    0,
                    flags,
                ),
                name,
            )
        });
        answer
            .map_or(libc::EAI_FAIL, |(code, name)| (ptr::copy_nonoverlapping(name.as_ptr(), host, name.len()), code).1)
    }
}

pub unsafe extern "C" fn res_nsearch(
    state: *mut c_void,
    name: *const c_char,
    class: c_int,
    kind: c_int,
    answer: *mut u8,
    size: c_int,
) -> c_int {
    // SAFETY: as above. The search has a resolver state of its own, made as PHP makes the one that it passes.
    unsafe {
        let own_name = copy(name);
        let question = format!("records {own_name:?} {class} {kind} {size}");
        let search = move || {
            let (mut buffer, mut error) = (vec![0; size.max(0) as usize], 0);
            (
                sys::true_async_dns_search(pointer(&own_name), class, kind, buffer.as_mut_ptr(), size, &mut error),
                error,
                buffer,
            )
        };
        let (length, error, buffer) =
            if is_polite() { look_up(question, search) } else { Some(search()) }.unwrap_or((-1, TRY_AGAIN, Vec::new()));
        ptr::copy_nonoverlapping(buffer.as_ptr(), answer, buffer.len().min(length.max(0) as usize));
        sys::true_async_set_dns_error(state, error);
        length
    }
}
