//! The functions that a module can import: those of the waPC protocol, and WASI's clock.

use std::time::UNIX_EPOCH;

use wapc::wapc_functions::{
    GUEST_ERROR_FN, GUEST_REQUEST_FN, GUEST_RESPONSE_FN, HOST_CALL, HOST_CONSOLE_LOG, HOST_ERROR_FN, HOST_ERROR_LEN_FN,
    HOST_RESPONSE_FN, HOST_RESPONSE_LEN_FN,
};
use wapc::{HOST_NAMESPACE, ModuleState};

use super::provider::RuntimeResult;

const WASI_NAMESPACE: &str = "wasi_snapshot_preview1";
const WASI_REALTIME_CLOCK: usize = 0;
const WASI_SUCCESS: i32 = 0;

/// The name of the export that holds a module's linear memory.
pub(super) const MEMORY_EXPORT: &str = "memory";

/// An imported function.
#[derive(Clone, Copy, Debug)]
pub(super) enum Import {
    GuestRequest,
    GuestResponse,
    GuestError,
    HostCall,
    HostResponseLen,
    HostResponse,
    HostErrorLen,
    HostError,
    ConsoleLog,
    ClockTimeGet,
}

impl Import {
    /// Returns an error if the host does not provide the function `name` in `namespace`.
    pub(super) fn resolve(namespace: &str, name: &str) -> RuntimeResult<Self> {
        Ok(match (namespace, name) {
            (HOST_NAMESPACE, GUEST_REQUEST_FN) => Self::GuestRequest,
            (HOST_NAMESPACE, GUEST_RESPONSE_FN) => Self::GuestResponse,
            (HOST_NAMESPACE, GUEST_ERROR_FN) => Self::GuestError,
            (HOST_NAMESPACE, HOST_CALL) => Self::HostCall,
            (HOST_NAMESPACE, HOST_RESPONSE_LEN_FN) => Self::HostResponseLen,
            (HOST_NAMESPACE, HOST_RESPONSE_FN) => Self::HostResponse,
            (HOST_NAMESPACE, HOST_ERROR_LEN_FN) => Self::HostErrorLen,
            (HOST_NAMESPACE, HOST_ERROR_FN) => Self::HostError,
            (HOST_NAMESPACE, HOST_CONSOLE_LOG) => Self::ConsoleLog,
            (WASI_NAMESPACE, "clock_time_get") => Self::ClockTimeGet,
            _ => return Err(format!("the host does not provide the import {namespace}.{name}").into()),
        })
    }

    /// Runs the function on the linear memory `memory`, and returns its result, if it has one. An error is a trap.
    ///
    /// `parameters` are the `i32` parameters, which are read as unsigned. The only other parameter, the `i64` precision
    /// of `clock_time_get`, is omitted.
    pub(super) fn call(
        self,
        state: &ModuleState,
        memory: &mut [u8],
        parameters: impl Iterator<Item = i32>,
    ) -> RuntimeResult<Option<i32>> {
        let arguments: Vec<_> = parameters.map(|value| value.cast_unsigned() as usize).collect();
        match (self, arguments.as_slice()) {
            (Self::GuestRequest, &[operation_address, payload_address]) => {
                let request = state.get_guest_request().ok_or("no waPC call is in progress")?;
                write_bytes(memory, operation_address, request.operation.as_bytes())?;
                write_bytes(memory, payload_address, &request.msg)?;
            }
            (Self::GuestResponse, &[address, len]) => {
                state.set_guest_response(read_bytes(memory, address, len)?.into())
            }
            (Self::GuestError, &[address, len]) => state.set_guest_error(read_str(memory, address, len)?.into()),
            (Self::HostCall, _) if let ([binding, namespace, operation, payload], []) = arguments.as_chunks() => {
                let read_name = |&[address, len]: &[usize; 2]| read_str(memory, address, len);
                let [payload_address, payload_len] = *payload;
                let payload = read_bytes(memory, payload_address, payload_len)?;
                let status =
                    state.do_host_call(read_name(binding)?, read_name(namespace)?, read_name(operation)?, payload);
                return Ok(Some(status.map_err(|error| error.to_string())?));
            }
            (Self::HostResponseLen, []) => return Ok(Some(state.host_response_len().try_into()?)),
            (Self::HostResponse, &[address]) => {
                state.with_host_response(|response| write_bytes(memory, address, response)).transpose()?;
            }
            (Self::HostErrorLen, []) => return Ok(Some(state.get_host_error().unwrap_or_default().len().try_into()?)),
            (Self::HostError, &[address]) => {
                write_bytes(memory, address, state.get_host_error().unwrap_or_default().as_bytes())?;
            }
            (Self::ConsoleLog, &[address, len]) => state.do_console_log(read_str(memory, address, len)?),
            (Self::ClockTimeGet, &[WASI_REALTIME_CLOCK, address]) => {
                let nanoseconds = u64::try_from(UNIX_EPOCH.elapsed()?.as_nanos())?;
                write_bytes(memory, address, &nanoseconds.to_le_bytes())?;
                return Ok(Some(WASI_SUCCESS));
            }
            _ => return Err(format!("the import {self:?} does not accept the arguments {arguments:?}").into()),
        }
        Ok(None)
    }
}

fn read_bytes(memory: &[u8], address: usize, len: usize) -> RuntimeResult<&[u8]> {
    let bytes = memory.get(address..address + len);
    Ok(bytes.ok_or_else(|| format!("a read of {len} bytes at address {address} is out of bounds"))?)
}

fn read_str(memory: &[u8], address: usize, len: usize) -> RuntimeResult<&str> {
    Ok(str::from_utf8(read_bytes(memory, address, len)?)?)
}

fn write_bytes(memory: &mut [u8], address: usize, bytes: &[u8]) -> RuntimeResult<()> {
    let len = bytes.len();
    let target = memory.get_mut(address..address + len);
    target
        .ok_or_else(|| format!("a write of {len} bytes at address {address} is out of bounds"))?
        .copy_from_slice(bytes);
    Ok(())
}
