# From a messy workbook and a clinical file to a study report, then on to a second cohort. Run it in an empty folder.
set -e
python "$(dirname "$0")/make_messy_files.py"

replibridge inspect serum.xlsx clinical.csv --target progression --cutoff 140
replibridge study lasso-loocv serum.xlsx clinical.csv --target progression --cutoff 140 --covariates age,sex,bmi \
    --models svm,logistic --toolchain sklearn --quick --out study
replibridge predict study second_cohort.csv --model svm --out predictions.csv
