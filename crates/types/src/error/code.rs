//! MySQL's error numbers.

/// An error number with its SQLSTATE.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code {
    pub number: u16,
    pub state: &'static str,
}

impl Code {
    const fn new(number: u16, state: &'static str) -> Code {
        Code { number, state }
    }

    pub const CANT_CREATE_FILE: Code = Code::new(1004, "HY000");
    pub const DB_CREATE_EXISTS: Code = Code::new(1007, "HY000");
    pub const DB_DROP_EXISTS: Code = Code::new(1008, "HY000");
    pub const FILE_NOT_FOUND: Code = Code::new(1017, "HY000");
    pub const ERROR_ON_READ: Code = Code::new(1024, "HY000");
    pub const ERROR_ON_WRITE: Code = Code::new(1026, "HY000");
    pub const NOT_FORM_FILE: Code = Code::new(1033, "HY000");
    pub const OUT_OF_MEMORY: Code = Code::new(1037, "HY001");
    pub const TOO_MANY_CONNECTIONS: Code = Code::new(1040, "08004");
    pub const BAD_HANDSHAKE: Code = Code::new(1043, "08S01");
    pub const ACCESS_DENIED: Code = Code::new(1045, "28000");
    pub const NO_DB: Code = Code::new(1046, "3D000");
    pub const UNKNOWN_COMMAND: Code = Code::new(1047, "08S01");
    pub const BAD_NULL: Code = Code::new(1048, "23000");
    pub const BAD_DB: Code = Code::new(1049, "42000");
    pub const TABLE_EXISTS: Code = Code::new(1050, "42S01");
    pub const BAD_TABLE: Code = Code::new(1051, "42S02");
    pub const AMBIGUOUS_COLUMN: Code = Code::new(1052, "23000");
    pub const BAD_FIELD: Code = Code::new(1054, "42S22");
    pub const WRONG_FIELD_WITH_GROUP: Code = Code::new(1055, "42000");
    pub const WRONG_GROUP_FIELD: Code = Code::new(1056, "42000");
    pub const TOO_LONG_IDENT: Code = Code::new(1059, "42000");
    pub const DUP_FIELD_NAME: Code = Code::new(1060, "42S21");
    pub const DUP_KEY_NAME: Code = Code::new(1061, "42000");
    pub const DUP_ENTRY: Code = Code::new(1062, "23000");
    pub const WRONG_FIELD_SPEC: Code = Code::new(1063, "42000");
    pub const PARSE: Code = Code::new(1064, "42000");
    pub const EMPTY_QUERY: Code = Code::new(1065, "42000");
    pub const NON_UNIQUE_TABLE: Code = Code::new(1066, "42000");
    pub const INVALID_DEFAULT: Code = Code::new(1067, "42000");
    pub const MULTIPLE_PRIMARY_KEY: Code = Code::new(1068, "42000");
    pub const TOO_MANY_KEYS: Code = Code::new(1069, "42000");
    pub const TOO_MANY_KEY_PARTS: Code = Code::new(1070, "42000");
    pub const KEY_COLUMN_MISSING: Code = Code::new(1072, "42000");
    pub const TOO_BIG_FIELD_LENGTH: Code = Code::new(1074, "42000");
    pub const WRONG_AUTO_KEY: Code = Code::new(1075, "42000");
    pub const CANT_CREATE_SOCKET: Code = Code::new(1081, "08S01");
    pub const FILE_EXISTS: Code = Code::new(1086, "HY000");
    pub const WRONG_SUB_KEY: Code = Code::new(1089, "HY000");
    pub const NO_TABLES_USED: Code = Code::new(1096, "HY000");
    pub const TOO_BIG_SET: Code = Code::new(1097, "HY000");
    pub const WRONG_DB_NAME: Code = Code::new(1102, "42000");
    pub const WRONG_TABLE_NAME: Code = Code::new(1103, "42000");
    pub const INTERNAL: Code = Code::new(1105, "HY000");
    pub const UNKNOWN_TABLE: Code = Code::new(1109, "42S02");
    pub const FIELD_SPECIFIED_TWICE: Code = Code::new(1110, "42000");
    pub const INVALID_GROUP_FUNC_USE: Code = Code::new(1111, "HY000");
    pub const UNKNOWN_CHARACTER_SET: Code = Code::new(1115, "42000");
    pub const TOO_MANY_TABLES: Code = Code::new(1116, "HY000");
    pub const TOO_MANY_FIELDS: Code = Code::new(1117, "HY000");
    pub const WRONG_VALUE_COUNT_ON_ROW: Code = Code::new(1136, "21S01");
    pub const MIX_OF_GROUP_FUNC_AND_FIELDS: Code = Code::new(1140, "42000");
    pub const NO_SUCH_TABLE: Code = Code::new(1146, "42S02");
    pub const PACKET_TOO_LARGE: Code = Code::new(1153, "08S01");
    pub const PACKETS_OUT_OF_ORDER: Code = Code::new(1156, "08S01");
    pub const WRONG_COLUMN_NAME: Code = Code::new(1166, "42000");
    pub const BLOB_KEY_WITHOUT_LENGTH: Code = Code::new(1170, "42000");
    pub const PRIMARY_CANT_HAVE_NULL: Code = Code::new(1171, "42000");
    pub const UNKNOWN_SYSTEM_VARIABLE: Code = Code::new(1193, "HY000");
    pub const WRONG_ARGUMENTS: Code = Code::new(1210, "HY000");
    pub const WRONG_USAGE: Code = Code::new(1221, "HY000");
    pub const WRONG_NUMBER_OF_COLUMNS: Code = Code::new(1222, "21000");
    pub const WRONG_VALUE_FOR_VAR: Code = Code::new(1231, "42000");
    pub const WRONG_TYPE_FOR_VAR: Code = Code::new(1232, "42000");
    pub const NOT_SUPPORTED: Code = Code::new(1235, "42000");
    pub const INCORRECT_VARIABLE_SCOPE: Code = Code::new(1238, "HY000");
    pub const OPERAND_COLUMNS: Code = Code::new(1241, "21000");
    pub const SUBQUERY_ROWS: Code = Code::new(1242, "21000");
    pub const ILLEGAL_REFERENCE: Code = Code::new(1247, "42S22");
    pub const DERIVED_MUST_HAVE_ALIAS: Code = Code::new(1248, "42000");
    pub const TABLE_NAME_NOT_ALLOWED: Code = Code::new(1250, "42000");
    pub const UNSUPPORTED_AUTH_MODE: Code = Code::new(1251, "08004");
    pub const COLLATION_CHARSET_MISMATCH: Code = Code::new(1253, "42000");
    pub const OUT_OF_RANGE_FOR_COLUMN: Code = Code::new(1264, "22003");
    pub const DATA_TRUNCATED: Code = Code::new(1265, "01000");
    pub const MIX_OF_TWO_COLLATIONS: Code = Code::new(1267, "HY000");
    pub const MIX_OF_THREE_COLLATIONS: Code = Code::new(1270, "HY000");
    pub const MIX_OF_COLLATIONS: Code = Code::new(1271, "HY000");
    pub const UNKNOWN_COLLATION: Code = Code::new(1273, "HY000");
    pub const WRONG_NAME_FOR_INDEX: Code = Code::new(1280, "42000");
    pub const OPTION_PREVENTS_STATEMENT: Code = Code::new(1290, "HY000");
    pub const DUPLICATED_VALUE_IN_TYPE: Code = Code::new(1291, "HY000");
    pub const TRUNCATED_WRONG_VALUE: Code = Code::new(1292, "22007");
    pub const UNKNOWN_TIME_ZONE: Code = Code::new(1298, "HY000");
    pub const INVALID_CHARACTER_STRING: Code = Code::new(1300, "HY000");
    pub const RESULT_TOO_LONG: Code = Code::new(1301, "HY000");
    pub const NO_SUCH_FUNCTION: Code = Code::new(1305, "42000");
    pub const INTERRUPTED: Code = Code::new(1317, "70100");
    pub const WRONG_OBJECT: Code = Code::new(1347, "HY000");
    pub const VIEW_SELECT_CLAUSE: Code = Code::new(1350, "HY000");
    pub const VIEW_SELECT_VARIABLE: Code = Code::new(1351, "HY000");
    pub const VIEW_WRONG_LIST: Code = Code::new(1353, "HY000");
    pub const VIEW_INVALID: Code = Code::new(1356, "HY000");
    pub const NO_DEFAULT_FOR_FIELD: Code = Code::new(1364, "HY000");
    pub const DIVISION_BY_ZERO: Code = Code::new(1365, "22012");
    pub const WRONG_VALUE_FOR_FIELD: Code = Code::new(1366, "HY000");
    pub const ILLEGAL_VALUE_FOR_TYPE: Code = Code::new(1367, "22007");
    pub const KEY_PART_ZERO: Code = Code::new(1391, "HY000");
    pub const DATA_TOO_LONG: Code = Code::new(1406, "22001");
    pub const TOO_BIG_SCALE: Code = Code::new(1425, "42000");
    pub const TOO_BIG_PRECISION: Code = Code::new(1426, "42000");
    pub const SCALE_ABOVE_PRECISION: Code = Code::new(1427, "42000");
    pub const STACK_OVERRUN: Code = Code::new(1436, "HY000");
    pub const TOO_BIG_DISPLAY_WIDTH: Code = Code::new(1439, "42000");
    pub const DATETIME_OVERFLOW: Code = Code::new(1441, "22008");
    pub const VIEW_RECURSIVE: Code = Code::new(1462, "HY000");
    pub const NESTING_TOO_DEEP: Code = Code::new(1473, "HY000");
    pub const WRONG_VALUE: Code = Code::new(1525, "HY000");
    pub const WRONG_PARAMETER_COUNT: Code = Code::new(1582, "42000");
    pub const FUNCTION_NAME_COLLISION: Code = Code::new(1630, "42000");
    pub const OUT_OF_RANGE: Code = Code::new(1690, "22003");
    pub const INVALID_YEAR_LENGTH: Code = Code::new(1818, "HY000");
    pub const INVALID_FIELD_SIZE: Code = Code::new(3013, "HY000");
    pub const AGGREGATE_IN_UNION_ORDER: Code = Code::new(3028, "HY000");
    pub const AGGREGATE_IN_PLAIN_ORDER: Code = Code::new(3029, "HY000");
    pub const ORDER_NOT_IN_DISTINCT: Code = Code::new(3065, "HY000");
    pub const INVALID_JSON_TEXT: Code = Code::new(3140, "22032");
    pub const INVALID_JSON_ARGUMENT: Code = Code::new(3141, "22032");
    pub const INVALID_JSON_CHARSET: Code = Code::new(3144, "22032");
    pub const JSON_USED_AS_KEY: Code = Code::new(3152, "42000");
    pub const INVALID_JSON_FOR_CAST: Code = Code::new(3156, "22018");
    pub const JSON_TOO_DEEP: Code = Code::new(3157, "22032");
    pub const CAPACITY_EXCEEDED: Code = Code::new(3170, "HY000");
    pub const TOO_BIG_ENUM: Code = Code::new(3504, "HY000");
    pub const CANNOT_CONVERT_STRING: Code = Code::new(3854, "HY000");
    pub const EMPTY_VALUES_ROW: Code = Code::new(3942, "HY000");
    pub const MULTIPLE_INTO: Code = Code::new(3953, "HY000");
    pub const MISPLACED_INTO: Code = Code::new(3954, "HY000");
    pub const TABLE_WITHOUT_COLUMNS: Code = Code::new(4028, "HY000");
}
