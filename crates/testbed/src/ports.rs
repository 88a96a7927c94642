//! TCP ports on the loopback interface.

use std::net::{Ipv4Addr, TcpListener, TcpStream};

use anyhow::Result;

/// Returns `N` distinct ports that were free during the call.
pub(crate) fn find_free_ports<const N: usize>() -> Result<[u16; N]> {
    // The listeners stay open until all ports are chosen, so that no port is returned twice.
    let mut listeners = Vec::new();
    let mut ports = [0; N];
    for port in &mut ports {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        *port = listener.local_addr()?.port();
        listeners.push(listener);
    }
    Ok(ports)
}

pub(crate) fn is_listening(port: u16) -> bool {
    TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()
}
