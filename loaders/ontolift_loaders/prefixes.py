"""The prefixes that codes are written with, and UMLS's name for each one's source."""

SOURCE_OF_PREFIX = {
    prefix: source
    for source, prefixes in {
        "MSH": "MESH",
        "SNOMEDCT_US": "SNOMEDCT SNOMED_CT SNOMED SCTID SCT",
        "NCI": "NCIT",
        "UMLS": "UMLS_CUI",
        "OMIM": "MIM",
        "MDR": "MEDDRA",
        "ORPHANET": "ORDO ORPHA",
        "ICD10": "ICD10WHO ICD-10",
        "ICD10CM": "ICD-10-CM",
        "ICD9CM": "ICD9 ICD-9",
        "LNC": "LOINC",
        "NCBI": "NCBITAXON",
        "RXNORM": "RXCUI",
        "DRUGBANK": "",
    }.items()
    for prefix in (source, *prefixes.split())
}
