//! Many systems give each user a group of their own, and a umask that lets it write.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use uzers::os::unix::GroupExt;

use crate::pool::lock;

/// Looking through every user can be slow, and a walk asks for each directory.
const REMEMBERED_FOR: Duration = Duration::from_secs(60);

/// Whether `gid` is named after the user `uid`, is their primary group, and has nobody else in it.
pub fn is_private(gid: u32, uid: u32) -> bool {
    static LAST: Mutex<Option<(u32, Instant, Option<u32>)>> = Mutex::new(None);
    let mut last = lock(&LAST);
    last.take_if(|(user, asked, _)| *user != uid || asked.elapsed() > REMEMBERED_FOR);
    last.get_or_insert_with(|| (uid, Instant::now(), private_group_of(uid))).2 == Some(gid)
}

fn private_group_of(uid: u32) -> Option<u32> {
    let user = uzers::get_user_by_uid(uid)?;
    let group = uzers::get_group_by_gid(user.primary_group_id())?;
    let is_own = group.name() == user.name() && group.members().iter().all(|member| member == user.name());
    // A directory service that does not list its users, as LDAP often does not, could hide others in the group.
    let is_only_user = || {
        // SAFETY: the C library has one cursor over the users. Our caller holds a lock, and Node never uses it.
        let users = unsafe { uzers::all_users() };
        is_alone(uid, users.filter(|user| user.primary_group_id() == group.gid()).map(|user| user.uid()))
    };
    (is_own && is_only_user()).then_some(group.gid())
}

/// A list that lacks the user is not complete, and so proves nothing.
fn is_alone(uid: u32, listed: impl Iterator<Item = u32>) -> bool {
    listed.map(|other| other == uid).reduce(|all, this| all && this) == Some(true)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_user_who_is_not_listed_is_not_known_to_be_alone() {
        let verdicts =
            [&[7][..], &[7, 7], &[7, 8], &[]].map(|listed| super::is_alone(7, listed.iter().copied()));
        assert_eq!(verdicts, [true, true, false, false]);
    }
}
