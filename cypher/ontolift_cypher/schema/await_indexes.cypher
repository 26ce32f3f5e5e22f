// Fails if one of these indexes has failed, or is not online within a minute.
UNWIND $names AS name
CALL db.awaitIndex(name, 60)
RETURN count(*) AS online
