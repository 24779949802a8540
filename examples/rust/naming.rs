//! A plugin in Rust. `{host_name: DOMAIN}` makes a host's name of the path of the resource that
//! owns the stack: in the member `web/0`, `{host_name: example.org}` is `web-0.example.org`.

use std::ffi::CString;
use std::mem::size_of;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{ptr, slice, str};

#[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
mod sys {
    include!("bindings.rs"); // what bindgen makes of <hearth/plugin.h>
}
use sys::*;

const LONGEST_LABEL: usize = 63;

static HOST: AtomicPtr<HearthHost> = AtomicPtr::new(ptr::null_mut());

/// Calls one of the host's functions, which are never null.
macro_rules! host {
    ($slot:ident($($argument:expr),*)) => {
        (*HOST.load(Ordering::Relaxed)).$slot.unwrap()($($argument),*)
    };
}

macro_rules! c_text {
    ($text:literal) => {
        concat!($text, "\0").as_ptr().cast()
    };
}

fn host_name(owner: Option<&str>, domain: Option<&str>) -> Result<String, String> {
    let domain = domain.ok_or("the domain must be a string")?;
    let owner = owner.ok_or("no resource owns this stack")?;
    let label = owner
        .to_ascii_lowercase()
        .replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    if label.len() > LONGEST_LABEL {
        return Err(format!("{label} is too long for a host's name"));
    }
    Ok(format!("{label}.{domain}"))
}

/// The host's strings are UTF-8, and last until the callback returns.
unsafe fn read_string<'call>(
    call: *mut HearthCall,
    value: *const HearthValue,
) -> Option<&'call str> {
    let mut length = 0;
    let start = host!(string(call, value, &mut length)).cast::<u8>();
    (!start.is_null()).then(|| str::from_utf8_unchecked(slice::from_raw_parts(start, length as _)))
}

unsafe extern "C" fn evaluate(
    call: *mut HearthCall,
    domain: *const HearthValue,
) -> *const HearthValue {
    let parent = host!(parent(call));
    let owner = host!(parent_field(call, parent, HEARTH_FIELD_PATH as _));
    match host_name(read_string(call, owner), read_string(call, domain)) {
        Ok(name) => host!(make_string(call, name.as_ptr().cast(), name.len() as _)),
        Err(cause) => {
            let cause = CString::new(cause).unwrap_or_default();
            host!(fail(call, c_text!("%s"), cause.as_ptr()))
        }
    }
}

/// The descriptors must last forever, so they are leaked.
#[no_mangle]
pub extern "C" fn hearth_plugin_init(host: &'static HearthHost) -> &'static HearthPlugin {
    HOST.store(host as *const _ as *mut _, Ordering::Relaxed);
    let function: *const _ = Box::leak(Box::new(HearthFunction {
        size: size_of::<HearthFunction>() as _,
        name: c_text!("host_name"),
        summary: c_text!("A host's name, from the path of the resource that owns this stack"),
        signature: c_text!("DOMAIN -> string"),
        example: c_text!("{host_name: example.org}  # web-0.example.org"),
        evaluate: Some(evaluate),
        ..Default::default()
    }));
    Box::leak(Box::new(HearthPlugin {
        size: size_of::<HearthPlugin>() as _,
        abi_major: HEARTH_ABI_MAJOR,
        threading: HEARTH_PARALLEL,
        name: c_text!("naming"),
        summary: c_text!("An example of a plugin in Rust"),
        version: c_text!("1.0.0"),
        functions: Box::leak(Box::new([function, ptr::null()])).as_ptr(),
        ..Default::default()
    }))
}
