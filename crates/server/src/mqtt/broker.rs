use std::path::Path;

use axum::http::Uri;
use percent_encoding::percent_decode_str;
use rumqttc::{MqttOptions, Transport};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore, crypto};

/// Bytes in a message. A larger one that comes in ends the connection.
const LARGEST_MESSAGE: usize = 1 << 20;

/// A kind of receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// ESPresense.
    Espresense,
    /// Theengs Gateway, and OpenMQTTGateway.
    Theengs,
}

/// An MQTT broker, and the topic to publish under.
pub struct Broker {
    pub(super) options: MqttOptions,
    pub(super) topic: String,
    pub(super) sources: Vec<Source>,
}

impl Broker {
    /// From `mqtt[s]://[USER[:PASSWORD]@]HOST[:PORT][/TOPIC]`. The `password` serves if that has none. TLS trusts the
    /// certificates in the file `authority`, or else the system's. No error repeats the address, which may hold a password.
    pub fn new(
        url: &str,
        password: Option<String>,
        authority: Option<&Path>,
    ) -> Result<Self, String> {
        let form = "the broker is given as mqtt://USER:PASSWORD@HOST:PORT/TOPIC, or mqtts:// for TLS\n  Only the host is needed. Write special characters as %40 and so on.";
        let url: Uri = url.parse().map_err(|_| form)?;
        let (is_secure, address) = match (url.scheme_str(), url.authority()) {
            (Some("mqtt" | "tcp"), Some(address)) => (false, address),
            (Some("mqtts" | "ssl"), Some(address)) => (true, address),
            _ => return Err(form.into()),
        };
        let (login, place) = address.as_str().rsplit_once('@').unwrap_or(("", address.as_str()));
        let topic =
            Some(url.path().trim_matches('/')).filter(|path| !path.is_empty()).unwrap_or("zoomloc");
        let is_plain = topic.chars().all(|c| c.is_ascii_alphanumeric() || "-_/".contains(c));
        if !is_plain
            || address.host().is_empty()
            || url.query().is_some()
            || address.port().is_none() && place != address.host()
        {
            return Err(form.into());
        }
        let port = address.port_u16().unwrap_or(if is_secure { 8883 } else { 1883 });
        let id = format!("zoomloc-{:08x}", rand::random::<u32>());
        let mut options = MqttOptions::new(id, address.host(), port);
        options.set_max_packet_size(LARGEST_MESSAGE, LARGEST_MESSAGE);
        if !login.is_empty() {
            let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
            let (user, written) = login
                .split_once(':')
                .map_or((login, None), |(user, written)| (user, Some(decoded(written))));
            options.set_credentials(decoded(user), written.or(password).unwrap_or_default());
        }
        match (is_secure, authority) {
            (true, _) => {
                _ = options.set_transport(Transport::tls_with_config(tls(authority)?.into()))
            }
            (false, Some(_)) => {
                return Err("a certificate is for mqtts://, and mqtt:// is not encrypted".into());
            }
            (false, None) => {}
        }
        Ok(Self { options, topic: topic.into(), sources: Vec::new() })
    }

    /// The same broker, on which receivers of these kinds publish what they hear.
    pub fn listening_to(self, sources: Vec<Source>) -> Self {
        Self { sources, ..self }
    }
}

#[expect(deprecated, reason = "the other provider would be a second one, beside rumqttc's")]
fn tls(authority: Option<&Path>) -> Result<ClientConfig, String> {
    let read = |path: &Path| {
        let certificates = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
        certificates.map_err(|error| format!("{}: {error}", path.display()))
    };
    let certificates: Vec<_> =
        authority.map_or_else(|| Ok(rustls_native_certs::load_native_certs().certs), read)?;
    let mut roots = RootCertStore::empty();
    if roots.add_parsable_certificates(certificates).0 == 0 {
        return Err("there is no certificate to check the broker's against".into());
    }
    let config = ClientConfig::builder_with_provider(crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().map_err(|error| error.to_string())?;
    Ok(config.with_root_certificates(roots).with_no_client_auth())
}
